# RUN: %python %s %root

"""Each `mlir` block of the documentation that holds a function parses and verifies."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

FENCE = re.compile(r"^ *```mlir\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def find_errors(markdown):
    for block in FENCE.finditer(markdown):
        if "func.func" in block[1]:
            # Blank lines make the line numbers those of the page.
            source = "\n" * markdown.count("\n", 0, block.start(1)) + textwrap.dedent(block[1])
            result = subprocess.run(
                ["npu-opt"], input=source, capture_output=True, text=True, check=False
            )
            if result.returncode != 0:
                yield result.stderr


# The check itself finds a broken example, at its line.
(error,) = find_errors("Text.\n```mlir\nfunc.func @f() { npu.nothing }\n```\n")
assert error.startswith("<stdin>:3:")

root = Path(sys.argv[1])
pages = [*root.glob("README.md"), *sorted(root.glob("docs/**/*.md"))]
errors = [e.replace("<stdin>", str(page)) for page in pages for e in find_errors(page.read_text())]
sys.exit("".join(errors) or None)
