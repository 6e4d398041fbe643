"""Check that the plans and groups of each function in a file leave its one result unchanged.

The reference is the same layers with every tensor in DRAM, planned one at a time.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def remove_plans(text):
    text = re.sub(r"^( *)npu\.group steps .*?\{\n(.*?)^\1\}\n", r"\2", text, flags=re.M | re.S)
    return re.sub(r"\bplan <.*?>|, #npu\.sram", "", text)


def main():
    planned = Path(sys.argv[1])
    text = planned.read_text()
    entries = re.findall(r"^func\.func @(\w+)", text, flags=re.M)
    assert entries and remove_plans(text) != text, "there are no plans to check"
    audited = [sys.executable, Path(__file__).with_name("run_audited.py"), "--targets=edge,strict"]
    with tempfile.TemporaryDirectory() as folder:
        plain, expected = Path(folder, "plain.mlir"), Path(folder, "expected.npy")
        plain.write_text(remove_plans(text))
        for entry in (f"--entry={name}" for name in entries):
            reference = ["npu-run", plain, entry, "--fuse=false", f"--output={expected}"]
            subprocess.run(reference, check=True)
            subprocess.run([*audited, planned, entry, f"--result={expected}"], check=True)


if __name__ == "__main__":
    main()
