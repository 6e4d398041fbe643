"""The tracks and counters that a viewer shows of a trace."""

# A cycle of this clock is no whole number of nanoseconds.
# RUN: echo '{"clock_mhz": 700, "sram_bytes": 32768}' > %t.target.json
# RUN: npu-run %S/../Inputs/two-layers.mlir --timing-only --target=%t.target.json --fuse=false \
# RUN:   --report=%t.json --trace=%t.trace.json
# RUN: %python %s %t.trace.json %t.json | FileCheck %s
# CHECK:      groups: conv_0, conv_1
# CHECK-NEXT: critical path: compute, {{.*}}waiting
# CHECK-NEXT: load queue: conv_0, conv_1
# CHECK-NEXT: matrix engine: conv_0, conv_1
# CHECK-NEXT: vector engine: conv_0
# CHECK-NEXT: store queue: conv_0, conv_1
# CHECK-NEXT: control processor: launch, submit

# Of the four slots of 32 KiB, one is always free.
# RUN: npu-run %examples/pingpong.mlir --timing-only --report=%t.json --trace=%t.trace.json
# RUN: %python %s %t.trace.json %t.json | FileCheck %s --check-prefix=BY-HAND
# BY-HAND: vector engine: commands
# BY-HAND: most SRAM in use: 98304

import json
import sys
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

trace, report = (json.loads(Path(path).read_text(), parse_float=Decimal) for path in sys.argv[1:])
events = trace["traceEvents"]

for track in (event for event in events if event["name"] == "thread_name"):
    slices = [event for event in events if event["ph"] == "X" and event["tid"] == track["tid"]]
    assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in pairwise(slices)), "slices overlap"
    print(f"{track['args']['name']}: {', '.join(sorted({event['name'] for event in slices}))}")

for category in ("group", "critical"):
    spans = [event["args"] for event in events if event.get("cat") == category]
    assert [0, *(span["end"] for span in spans)] == [
        *(span["start"] for span in spans),
        report["cycles"],
    ], f"the slices of {category} do not cover the run"


def get_samples(name, unit):
    samples = [(event["ts"], event["args"][unit]) for event in events if event["name"] == name]
    assert all(a < b for (a, _), (b, _) in pairwise(samples)), f"{name} is out of order"
    assert samples[-1][1] == 0, f"{name} does not return to 0"
    return samples


for direction in ("read", "write"):
    steps = pairwise(get_samples(f"DRAM {direction}", "GB/s"))
    moved = sum(1000 * (end - start) * rate for (start, rate), (end, _) in steps)
    assert abs(moved / report[f"dram_{direction}_bytes"] - 1) < 0.01, f"{direction}: {moved}"

most = max(value for _, value in get_samples("SRAM in use", "bytes"))
assert 0 < most <= report["sram_peak_bytes"]
print(f"most SRAM in use: {most}")
