"""Runs one case through every check."""

import json
import re
import subprocess
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from audit_trace import Violation, audit
from pipeline import LAST_PASS, PassError, Pipeline

from .data import to_stored
from .edits import edit_amount, edit_plan
from .results import find_mismatch, get_uncertain

TIMEOUT_SECONDS = 120
# A run with a longer trace takes seconds to audit, and more to print and parse at each stage.
MOST_QUICK_TRACE_BYTES = 1_000_000
# The one error that a valid program may get.
REFUSAL = re.compile(r"error: .*layer '.*' needs \d+ bytes of SRAM, but the target has \d+ free")
# Those that an edited plan may get. Any other means that a plan was applied, and wrongly.
BAD_PLAN = re.compile(
    r"error: .*(plan does not apply|do not fit together|bytes of SRAM|is in no group|positive)"
)
ANY_ERROR = re.compile("error: ")
# What `--check` says of a result that is not its reference's.
MISMATCH = re.compile(r"\d+ of \d+ elements differ")

# The IR after these passes goes through them again, and they may find more to fold.
ON_TENSORS = ("npu-prepare", "npu-sink-dequantize", "npu-fold-batch-norm", "npu-fuse-elementwise")


@dataclass
class Failure(Exception):
    check: str
    message: str
    # The IR that failed, if it is an edit that the case alone does not give.
    program: str | None = None

    @property
    def needs_stages(self):
        """Whether only the slower checks may find it."""
        return self.check not in ("run", "values of run", "--check")

    @property
    def kind(self):
        """What stays the same while a case shrinks."""
        if self.check.startswith("values"):
            return self.check
        cause = self.message.partition("error: ")[2] or self.message
        return self.check, re.sub(r"layer '.*?'|<.*>|\[.*\]|[-+.e]*\d+", "", cause.split("\n")[0])[
            :50
        ]


class Refusal(Exception):
    """The program got an error that it may get."""


def get_flags(case):
    return [f"--{name}={value}" for name, value in case.options.items()]


def get_outputs(case):
    return [Path(f"result{index}.npy") for index in range(len(case.expected))]


def get_inputs(case):
    return [Path(f"input{index}.npy") for index in range(len(case.inputs))]


def execute(case, check, model, *flags, refusal=None):
    """An error that matches `refusal` raises `Refusal`."""
    command = ["npu-run", model, "--target=target.json", *get_flags(case), *flags]
    try:
        process = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise Failure(check, f"no end after {TIMEOUT_SECONDS} s") from None
    if refusal and process.returncode == 1 and refusal.search(process.stderr):
        raise Refusal
    if process.returncode:
        raise Failure(check, f"exit status {process.returncode}\n{process.stderr}")


def run(case, check, model, *flags, refusal=None):
    """Execute `model`, compare its results with the expected ones, and return their bytes."""
    flags += "--trace=trace.json", "--report=report.json"
    flags += tuple(f"--input={path}" for path in get_inputs(case))
    flags += tuple(f"--output={path}" for path in get_outputs(case))
    execute(case, check, model, *flags, refusal=refusal)
    for index, (path, expected) in enumerate(zip(get_outputs(case), case.expected, strict=True)):
        if mismatch := find_mismatch(np.load(path), expected):
            raise Failure(f"values of {check}", f"result {index}: {mismatch}")
    return [path.read_bytes() for path in get_outputs(case)]


def audit_run(check):
    """Audit the latest run, and return its cycles."""
    try:
        totals = audit(*(json.loads(Path(f"{n}.json").read_text()) for n in ("trace", "report")))
    except Violation as violation:
        raise Failure(f"audit of {check}", str(violation)) from None
    return totals["cycles"]


def run_checked(case, seed):
    """Run the case with `--check` too. Also return whether that was overruled."""
    flags = "case.mlir", f"--shuffle={seed}"
    try:
        return run(case, "run", *flags, "--check", refusal=REFUSAL), False
    except Failure as failure:
        if failure.check != "run" or not MISMATCH.search(failure.message):
            raise
        results = run(case, "run", *flags)
        # `--check` does not know where a sum cancels or overflows, so that right results differ.
        if any(get_uncertain(data).any() for data in case.expected):
            return results, True
        raise Failure("--check", failure.message) from None


def run_stage(case, name, path, expected):
    results, cycles = run(case, name, path), audit_run(name)
    if name in ON_TENSORS:
        return
    if results != expected[1]:
        raise Failure(name, "the IR after this pass gives other results")
    if cycles != expected[0]:
        raise Failure(name, f"the IR after this pass takes {cycles} cycles, not {expected[0]}")


@contextmanager
def editing(edit, random, path):
    """Yield a file with an edit of the IR in `path`, which may be refused."""
    program = edit(random, path.read_text())
    Path("edited.mlir").write_text(program)
    try:
        yield "edited.mlir"
    except Refusal:
        pass
    except Failure as failure:
        raise Failure(failure.check, failure.message, program) from None


def run_edits(case, random, stages):
    if "npu-plan" in stages:
        with editing(edit_plan, random, stages["npu-plan"]) as path:
            run(case, "edited plan", path, refusal=BAD_PLAN)
            audit_run("edited plan")
    if names := [name for name in stages if name != LAST_PASS]:
        with editing(edit_amount, random, stages[random.choice(names)]) as path:
            execute(case, "edited amount", path, refusal=ANY_ERROR)


def run_stages(case, seed, expected):
    options = " ".join(f"{name}={value}" for name, value in case.options.items())
    try:
        pipeline = Pipeline(f"target=target.json {options}")
        # A table numbers its commands by their locations.
        stages = pipeline.get_stages("case.mlir", "--mlir-print-debuginfo")
        tables = pipeline.finish(stages.values())
    except PassError as error:
        raise Failure("npu-opt", str(error)) from None
    # A stage that ends in the same table, kernels and host code needs no run of its own.
    for (name, path), table in zip(stages.items(), tables, strict=True):
        if name == LAST_PASS or table != tables[-1]:
            run_stage(case, name, path, expected)
    run_edits(case, Random(seed), stages)


def try_case(case, seed, stages):
    """Raise `Failure` or `Refusal` unless all is well. Return words to count the case under."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("case.mlir").write_text(case.program)
        Path("target.json").write_text(json.dumps(case.target))
        for path, data in zip(get_inputs(case), case.inputs, strict=True):
            np.save(path, to_stored(data))
        results, is_overruled = run_checked(case, seed)
        words = ["passed"] + ["overruled"] * is_overruled
        if Path("trace.json").stat().st_size > MOST_QUICK_TRACE_BYTES:
            if stages:
                audit_run("run")
            return words
        cycles = audit_run("run")
        if stages:
            run_stages(case, seed, (cycles, results))
        return words + ["staged"] * stages
