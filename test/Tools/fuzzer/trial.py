"""Runs one case through every check."""

import json
import re
import subprocess
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from audit_trace import Violation, audit
from pipeline import PassError, get_stages

TIMEOUT_SECONDS = 120
# The one error that a valid program may get.
REFUSAL = re.compile(r"error: .*layer '.*' needs \d+ bytes of SRAM, but the target has \d+ free")

# The IR after these passes goes through them again, and they may find more to fold.
ON_TENSORS = ("npu-sink-dequantize", "npu-fold-batch-norm", "npu-fuse-elementwise")
# Nothing in the IR says that this pass has run, and a second run may choose another order.
RESCHEDULED = "npu-schedule"


@dataclass
class Failure(Exception):
    check: str
    message: str

    @property
    def kind(self):
        """What stays the same while a case shrinks."""
        cause = self.message.partition("error: ")[2] or self.message
        return self.check, re.sub(r"layer '.*?'|<.*>|\[.*\]|[-+.e]*\d+", "", cause.split("\n")[0])[
            :50
        ]


class Refusal(Exception):
    """The target's SRAM is too small for the program and its options."""


def get_flags(case):
    return [f"--{name}={value}" for name, value in case.options.items()]


def run(case, check, model, *flags):
    """Run and audit `model`. Return its cycles and the bytes of its results."""
    outputs = [Path(f"{index}.npy") for index in range(case.num_results)]
    command = ["npu-run", model, "--target=target.json", *get_flags(case), *flags]
    command += ["--trace=trace.json", "--report=report.json"]
    command += [f"--output={output}" for output in outputs]
    try:
        process = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise Failure(check, f"no end after {TIMEOUT_SECONDS} s") from None
    errors = process.stderr.count("error: ")
    if check == "run" and process.returncode == errors == 1 and REFUSAL.search(process.stderr):
        raise Refusal
    if process.returncode:
        raise Failure(check, f"exit status {process.returncode}\n{process.stderr}")
    try:
        totals = audit(*(json.loads(Path(f"{n}.json").read_text()) for n in ("trace", "report")))
    except Violation as violation:
        raise Failure(f"audit of {check}", str(violation)) from None
    return totals["cycles"], [output.read_bytes() for output in outputs]


def run_stage(case, name, path, expected):
    cycles, results = run(case, name, path)
    if (cycles, results) == expected:
        return
    if name in ON_TENSORS:
        run(case, name, path, "--check")
    elif results != expected[1]:
        raise Failure(name, "the IR after this pass gives other results")
    elif name != RESCHEDULED:
        raise Failure(name, f"the IR after this pass takes {cycles} cycles, not {expected[0]}")


def run_stages(case, expected):
    options = " ".join(f"{name}={value}" for name, value in case.options.items())
    last = None
    try:
        for name, path in get_stages("case.mlir", f"target=target.json {options}"):
            if (text := Path(path).read_text()) != last:
                run_stage(case, name, path, expected)
            last = text
    except PassError as error:
        raise Failure("npu-opt", str(error)) from None


def try_case(case, seed, stages):
    """Raise `Failure` or `Refusal` unless all is well."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("case.mlir").write_text(case.program)
        Path("target.json").write_text(json.dumps(case.target))
        expected = run(case, "run", "case.mlir", "--check", f"--shuffle={seed}")
        if stages:
            run_stages(case, expected)


def write_test(case, seed, path):
    """Save a lit test that runs the case."""
    flags = " ".join(["--check", f"--shuffle={seed}", *get_flags(case)])
    path.write_text(
        f"// RUN: echo '{json.dumps(case.target)}' > %t.json\n"
        f"// RUN: %run_audited %s --targets=%t.json {flags}\n\n{case.program}"
    )
