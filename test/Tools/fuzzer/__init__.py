"""Random programs, targets and options, and their checks. docs/testing.md describes them."""

import numpy as np

# Overflow, infinity and NaN are ordinary values here.
np.seterr(all="ignore")
