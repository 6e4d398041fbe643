# RUN: %python %s 0 24

"""A command with extreme sizes, strides, offsets, rings and pads runs, or is refused.

The arguments are the first seed and the number of programs. ASan sees the most.
"""

import random
import subprocess
import sys

POOL = "memref<4096xi8, #npu.sram>"
# Those that the verifier lets through come up most.
EXTREMES = [4095, 2**16, 2**28, 2**30, 2**31 - 1] * 5 + [0, -1, 2**31, 2**32, 2**63 - 1, 1 - 2**63]


class Program:
    """Fills all of a small SRAM, runs one command on views of it, and stores it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.sizes = {letter: abs(self.amount(1, 4, 0.03)) for letter in "hwcfrs"}
        self.views = []
        self.types = []

    def amount(self, low, high, risk=0.12):
        if self.random.random() < risk:
            return self.random.choice(EXTREMES) * (self.random.choice([1, -1]) if low < 0 else 1)
        return self.random.randint(low, high)

    def amounts(self, low, high):
        return [self.amount(low, high, 0.25) for _ in range(2)]

    def operand(self, letters, element, address):
        sizes = [self.sizes[letter] for letter in letters]
        strides = [4**i for i in reversed(range(len(sizes)))]
        for i, size in enumerate(sizes):
            if self.random.random() < (0.1 if 0 < size <= 4 else 0.9):
                strides[i] = self.random.choice([0, self.amount(0, 0, 0.3)])
        shape = "".join(f"{size}x" for size in sizes)
        self.types.append(f"memref<{shape}{element}, strided<{strides}>, #npu.sram>")
        name = f"%view{len(self.views)}"
        self.views.append(f"{name} = npu.view %pool[{address}] : {POOL} to {self.types[-1]}")
        if self.random.random() < 0.7:
            return name
        ring = self.random.randrange(len(sizes))
        offsets = [self.amount(0, 9) if i == ring else 0 for i in range(len(sizes))]
        return f"{name}{offsets}{sizes} wrap {ring}"

    def matrix(self):
        narrow, wide = self.random.choice([("i8", "i32"), ("i16", "i32"), ("f32", "f32")])
        image = self.random.choice(["hwc", "chw"])
        op, weights, output = self.random.choice(
            [
                ("conv", "rscf", image.replace("c", "f")),
                ("depthwise", "rsc", image),
                ("pool max", "", image),
            ]
        )
        operands, kernel = self.operand(image, narrow, 0), ""
        if weights:
            operands += ", " + self.operand(weights, narrow, 1024)
        else:
            kernel = f"kernel {self.amounts(1, 3)}"
        self.sizes["h"], self.sizes["w"] = (abs(self.amount(1, 4, 0.05)) for _ in range(2))
        return (
            f"npu.{op} <{', '.join(filter(None, [image, weights]))} -> {output}> {operands}"
            f" into {self.operand(output, wide, 3840)} {kernel} stride {self.amounts(1, 2)}"
            f" dilation {self.amounts(1, 2)} pad {self.amounts(-2, 2)} : {', '.join(self.types)}"
        )

    def lookup(self):
        self.views.append(f"%table = npu.view %pool[0] : {POOL} to memref<4xi64, #npu.sram>")
        return f"""npu.map <*, wh -> hw> %table, {self.operand("wh", "i64", 1024)}
            into {self.operand("hw", "i64", 3968)} index hw from {self.amounts(0, 2)}
            : memref<4xi64, #npu.sram>, {", ".join(self.types)} {{
          ^bb0(%entries: memref<4xi64>, %element: i64, %h: index, %w: index):
            %data = arith.index_cast %element : i64 to index
            %at = arith.muli %data, %w : index
            %entry = memref.load %entries[%at] : memref<4xi64>
            npu.yield %entry : i64
          }}"""

    def transfer(self):
        x, y, z, repeat, source, destination = (self.amount(1, 3) for _ in range(6))
        strides = [[self.amount(4**i, 4**i) for i in (1, 2, 3)] for _ in range(2)]
        self.views.append(f"%offset = arith.constant {source} : index")
        return (
            f"npu.dma_3d %x[%offset] to %pool[{destination}] size {[x, y, z]}"
            f" stride {strides[0][:2]} to {strides[1][:2]}"
            f" repeat {repeat} by {[strides[0][2], strides[1][2]]} : !dram, {POOL}"
        )

    def write(self):
        command = self.random.choice([self.matrix] * 4 + [self.lookup, self.transfer])()
        views = "\n".join(self.views)
        return f"""!dram = memref<4096xi8>
          #small = #npu.target<"small", sram_bytes = 4096, descriptor_bytes = 0>
          module attributes {{npu.target = #small}} {{
          func.func @main(%x: !dram) -> !dram {{
            %y = npu.alloc : !dram
            %pool = npu.alloc : {POOL}
            npu.copy %x to %pool : !dram, {POOL}
            {views}
            {command}
            npu.copy %pool to %y : {POOL}, !dram
            return %y : !dram
          }}}}"""


def run(seed):
    """Return true if the program ran."""
    text = Program(seed).write()
    result = subprocess.run(
        ["npu-run", "-"], input=text, capture_output=True, text=True, timeout=60, check=False
    )
    refused = result.returncode == 1 and result.stderr.startswith("<stdin>:")
    assert refused or result.returncode == 0, f"seed {seed}:\n{text}\n{result.stderr}"
    return not refused


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    assert 0 < sum(map(run, range(first, first + count))) < count
