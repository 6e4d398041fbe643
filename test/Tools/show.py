"""Print the elements of each .npy file on a line, for FileCheck."""

import sys

import numpy as np

if __name__ == "__main__":
    for path in sys.argv[1:]:
        print(np.load(path).tolist())
