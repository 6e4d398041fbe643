"""Run a model on each built-in target, and audit each trace and report.

Flags that are not listed here go to npu-run.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from audit_trace import audit
from expect import check, load_report


def compare(actual, expected, tolerance):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if tolerance:
        np.testing.assert_allclose(actual, expected, 0, tolerance * np.abs(expected).max())
    else:
        np.testing.assert_array_equal(actual, expected)


def run(target, args, flags, folder):
    trace, report = folder / "trace.json", folder / "report.json"
    outputs = [folder / f"{index}.npy" for index in range(len(args.result))]
    command = ["npu-run", f"--target={target}", f"--trace={trace}", f"--report={report}", *flags]
    print(*command, flush=True)
    if status := subprocess.call(command + [f"--output={output}" for output in outputs]):
        sys.exit(f"npu-run exited with {status} on {target}")
    audit(json.loads(trace.read_text()), json.loads(report.read_text()))
    check(args.expect, {target: load_report(report)})
    for output, expected in zip(outputs, args.result, strict=True):
        compare(np.load(output), np.load(expected), args.tolerance)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--targets", default="edge,micro,strict,large")
    parser.add_argument("--expect", action="append", default=[], help="as for expect.py")
    parser.add_argument("--result", action="append", default=[], help="an expected .npy file")
    parser.add_argument("--tolerance", type=float, help="relative to the largest magnitude")
    args, flags = parser.parse_known_args()
    for target in args.targets.split(","):
        with tempfile.TemporaryDirectory() as folder:
            run(target, args, flags, Path(folder))


if __name__ == "__main__":
    main()
