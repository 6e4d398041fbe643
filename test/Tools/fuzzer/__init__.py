"""Random programs, targets and options, and their checks. docs/testing.md describes them."""
