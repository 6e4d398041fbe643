"""Print one of the benchmarks' networks, in int8 for a 224 x 224 image.

%write_network ResNet-18 > %t.mlir
"""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    generator = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "networks.py"))
    network = generator["Network"]("i8", (1, 224, 224, 3))
    print(network.take_text(generator["NETWORKS"][sys.argv[1]](network)))
