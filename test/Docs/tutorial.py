# RUN: %python %s %root %t

"""Each command of the tutorial succeeds, and gives the lines of the listing after it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

STEP = re.compile(r"```sh\n(.*?)```\n\n```\w+\n(.*?)```", re.DOTALL)

root, folder = map(Path, sys.argv[1:])
shutil.copytree(root / "examples", folder, dirs_exist_ok=True)
page = (root / "docs/tutorial.md").read_text(encoding="utf-8")
steps = STEP.findall(page)
assert len(steps) == page.count("```sh") > 0

for command, listing in steps:
    output = subprocess.check_output(
        ["bash", "-ec", command], cwd=folder, stderr=subprocess.STDOUT, text=True
    )
    if saved := re.search(r"-o (\S+)", command):
        output = (folder / saved[1]).read_text()
    for line in listing.splitlines():
        pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
        found = re.search(pattern, output)
        assert found, f"{command} does not give, in its place: {line}"
        output = output[found.end() :]
