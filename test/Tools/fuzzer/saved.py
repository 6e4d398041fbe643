"""Saves a case as a lit test, with its inputs and expected results, and runs such a file."""

import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

from .data import Data
from .trial import Failure, Refusal, get_flags, try_case


def describe(data):
    fields = {"element": data.element, "shape": data.shape, "values": data.value.ravel().tolist()}
    return fields if data.is_exact else fields | {"errors": data.error.ravel().tolist()}


def restore(fields):
    return Data(fields["element"], fields["values"], fields.get("errors", 0)).reshape(
        fields["shape"]
    )


def write_test(case, seed, failure, path):
    """Save the case, or the edit of it that failed, whose results are not known."""
    if failure.program:
        flags = " ".join([f"--shuffle={seed}", *get_flags(case)])
        path.write_text(
            f"// RUN: echo '{json.dumps(case.target)}' > %t.json\n"
            f"// RUN: %run_audited %s --targets=%t.json {flags}\n\n{failure.program}"
        )
        return
    settings = {"seed": seed, "stages": failure.needs_stages}
    lines = [
        ("SETTINGS", settings | {"target": case.target, "options": case.options}),
        *(("INPUT", describe(data)) for data in case.inputs),
        *(("RESULT", describe(data)) for data in case.expected),
    ]
    comments = "".join(f"// {key}: {json.dumps(fields)}\n" for key, fields in lines)
    path.write_text(f"// RUN: %python -m fuzzer.saved %s\n\n{case.program}\n{comments}")


def run_test(path):
    program = path.read_text()

    def read(key):
        return map(json.loads, re.findall(rf"^// {key}: (.*)", program, re.M))

    (settings,) = read("SETTINGS")
    inputs, expected = (list(map(restore, read(key))) for key in ("INPUT", "RESULT"))
    case = SimpleNamespace(program=program, inputs=inputs, expected=expected, **settings)
    try:
        try_case(case, case.seed, case.stages)
    except Failure as failure:
        sys.exit(f"{failure.check}: {failure.message}")
    except Refusal:
        sys.exit("a layer does not fit in SRAM")


if __name__ == "__main__":
    run_test(Path(sys.argv[1]))
