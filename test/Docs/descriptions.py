# RUN: %python %s %root/include/npu/Dialect

"""Each op and attribute has an example in its description, which parses and verifies."""

import re
import subprocess
import sys
from pathlib import Path

VALUE = re.compile(r"%\w+")
EXAMPLE = re.compile(r"```mlir\n(.*?)```", re.DOTALL)
# It verifies only in a body, where the examples of other ops show it.
TERMINATORS = {"NPU_YieldOp"}


def parse(source):
    return subprocess.run(["npu-opt"], input=source, capture_output=True, text=True, check=False)


def find_error(example):
    """Parse an example in whatever surroundings it needs."""
    example = example.strip()
    if example.startswith(("#", "memref")):
        return parse(f"module attributes {{test.example = {example}}} {{}}").stderr
    if example.startswith(("module", "func.func")):
        return parse(example).stderr

    # What the example does not define is an argument, whose type the parser tells.
    definitions = re.findall(r"^\s*(%[^=\n]*) = |npu\.tile (.*) in |\^bb0(.*)", example, re.M)
    defined = VALUE.findall(str(definitions))
    types = {value: "none" for value in VALUE.findall(example) if value not in defined}
    while True:
        arguments = ", ".join(f"{value}: {type}" for value, type in types.items())
        error = parse(f"func.func @example({arguments}) {{\n{example}\nreturn\n}}").stderr
        use = re.search(r"value '(%\w+)' expects different type .*: '(.*)' vs 'none'", error)
        if not use:
            return error
        types[use[1]] = use[2]


errors, checked = [], 0
for path in sorted(Path(sys.argv[1]).glob("*.td")):
    definitions = re.findall(
        r"^def (\w+) : NPU_\w*(?:Op|Attr)<(.*?)^}", path.read_text(), re.M | re.S
    )
    for name, body in definitions:
        examples = EXAMPLE.findall(body)
        if not examples:
            errors.append(f"{name} has no example\n")
        if name not in TERMINATORS:
            errors += [f"{name}: {error}" for error in map(find_error, examples) if error]
            checked += len(examples)
assert checked >= 20
sys.exit("".join(errors) or None)
