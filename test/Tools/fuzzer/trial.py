"""Runs one case through every check."""

import json
import re
import subprocess
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from audit_trace import Violation, audit
from pipeline import LAST_PASS, PassError, Pipeline

from .edits import edit_amount, edit_plan

TIMEOUT_SECONDS = 120
# A run with a longer trace takes many seconds to print and parse at each stage.
MOST_STAGED_TRACE_BYTES = 1_000_000
# The one error that a valid program may get.
REFUSAL = re.compile(r"error: .*layer '.*' needs \d+ bytes of SRAM, but the target has \d+ free")
# Those that an edited plan may get. Any other means that a plan was applied, and wrongly.
BAD_PLAN = re.compile(
    r"error: .*(plan does not apply|do not fit together|bytes of SRAM|is in no group|positive)"
)
ANY_ERROR = re.compile("error: ")

# The IR after these passes goes through them again, and they may find more to fold.
ON_TENSORS = ("npu-prepare", "npu-sink-dequantize", "npu-fold-batch-norm", "npu-fuse-elementwise")


@dataclass
class Failure(Exception):
    check: str
    message: str
    # The IR that failed, if it is an edit that the case alone does not give.
    program: str | None = None

    @property
    def kind(self):
        """What stays the same while a case shrinks."""
        cause = self.message.partition("error: ")[2] or self.message
        return self.check, re.sub(r"layer '.*?'|<.*>|\[.*\]|[-+.e]*\d+", "", cause.split("\n")[0])[
            :50
        ]


class Refusal(Exception):
    """The program got an error that it may get."""


def get_flags(case):
    return [f"--{name}={value}" for name, value in case.options.items()]


def execute(case, check, model, *flags, refusal=None):
    """Return the bytes of the results. An error that matches `refusal` raises `Refusal`."""
    outputs = [Path(f"{index}.npy") for index in range(case.num_results)]
    command = ["npu-run", model, "--target=target.json", *get_flags(case), *flags]
    command += [f"--output={output}" for output in outputs]
    try:
        process = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise Failure(check, f"no end after {TIMEOUT_SECONDS} s") from None
    if refusal and process.returncode == 1 and refusal.search(process.stderr):
        raise Refusal
    if process.returncode:
        raise Failure(check, f"exit status {process.returncode}\n{process.stderr}")
    return [output.read_bytes() for output in outputs]


def run(case, check, model, *flags, refusal=None):
    """Execute and audit `model`. Return its cycles and the bytes of its results."""
    flags += "--trace=trace.json", "--report=report.json"
    results = execute(case, check, model, *flags, refusal=refusal)
    try:
        totals = audit(*(json.loads(Path(f"{n}.json").read_text()) for n in ("trace", "report")))
    except Violation as violation:
        raise Failure(f"audit of {check}", str(violation)) from None
    return totals["cycles"], results


def run_stage(case, name, path, expected):
    cycles, results = run(case, name, path)
    if (cycles, results) == expected:
        return
    if name in ON_TENSORS and case.has_floats:
        run(case, name, path, "--check")
    elif results != expected[1]:
        raise Failure(name, "the IR after this pass gives other results")
    elif name not in ON_TENSORS:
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


def run_edits(case, random, stages, expected):
    if "npu-plan" in stages:
        with editing(edit_plan, random, stages["npu-plan"]) as path:
            _, results = run(case, "edited plan", path, refusal=BAD_PLAN)
            # Other tiles may sum floats in another order.
            if results != expected and not case.has_floats:
                raise Failure("edited plan", "it gives other results")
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
    run_edits(case, Random(seed), stages, expected[1])


def try_case(case, seed, stages):
    """Raise `Failure` or `Refusal` unless all is well. Return true if the stages were checked."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("case.mlir").write_text(case.program)
        Path("target.json").write_text(json.dumps(case.target))
        expected = run(case, "run", "case.mlir", "--check", f"--shuffle={seed}", refusal=REFUSAL)
        stages &= Path("trace.json").stat().st_size <= MOST_STAGED_TRACE_BYTES
        if stages:
            run_stages(case, seed, expected)
        return stages


def write_test(case, seed, failure, path):
    """Save a lit test that runs the case, or the edit of it that failed."""
    flags = " ".join(["--check"] * (not failure.program) + [f"--shuffle={seed}", *get_flags(case)])
    path.write_text(
        f"// RUN: echo '{json.dumps(case.target)}' > %t.json\n"
        f"// RUN: %run_audited %s --targets=%t.json {flags}\n\n{failure.program or case.program}"
    )
