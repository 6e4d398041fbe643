# RUN: %python %s %S/../Inputs/two-layers.mlir
"""A slow command shows progress on a terminal, and nowhere else. A quick one never does."""

import os
import pty
import subprocess
import sys
import time
from pathlib import Path

model = Path(sys.argv[1]).read_bytes()


def read_errors(open_stream, delay_seconds):
    """Returns what npu-run writes to standard error when its model is slow to arrive."""
    reader, writer = open_stream()
    process = subprocess.Popen(
        ["npu-run", "-", "--timing-only"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=writer,
    )
    time.sleep(delay_seconds)
    process.communicate(model)
    assert process.returncode == 0
    os.write(writer, b"$")
    errors = b""
    while not errors.endswith(b"$"):
        errors += os.read(reader, 4096)
    return errors[:-1]


shown = read_errors(pty.openpty, 3.5)
assert b"reading the model... 2 s" in shown, shown
assert shown.endswith(b"\r\x1b[K"), shown
assert read_errors(os.pipe, 3) == b""
assert read_errors(pty.openpty, 0) == b""
