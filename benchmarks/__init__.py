"""The experiments of docs/benchmarks.md. `./dev bench` runs them."""
