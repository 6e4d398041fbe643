# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/../Inputs/two-layers.mlir

"""A write that fails or is interrupted leaves no file behind, and an existing one whole."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

model = sys.argv[1]
old = Path("old")
old.write_text("precious")
os.mkfifo("pipe")


def list_files():
    return sorted(path.name for path in Path().iterdir())


def expect_untouched():
    assert list_files() == ["old", "pipe"], list_files()
    assert old.read_text() == "precious"


def expect_error(command, message, **options):
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **options)
    assert result.returncode == 1 and f"error: {message}" in result.stderr, result
    expect_untouched()


def restore_interrupts():
    """A shell's background jobs ignore them."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


for tool, flag in ("npu-run", "--output"), ("npu-compile", "-o"), ("npu-opt", "-o"):
    command = [tool, model, flag]
    expect_error([*command, "old"], "cannot write 'old': File too large", preexec_fn=limit_files)
    expect_error([*command, "old/new"], "cannot write 'old/new': Not a directory")
    if Path("/dev/full").exists():
        expect_error([*command, "/dev/full"], "cannot write '/dev/full': No space left")

for tool in "npu-run", "npu-opt":
    with old.open() as read_only:
        expect_error([tool, model], "cannot write to standard output", stdout=read_only)
expect_error(["npu-opt", model, "--npu-plan=tile=h=0", "-o", "old"], "'h=0' is no tile size")
expect_error(["npu-run", model, "--dump-layers=a/b", "--trace=a/c/d"], "cannot write 'a/c/d'")

# These are found before the model is read.
expect_error(["npu-run", "absent", "--report=old", "--trace=./old"], "'old' is named for two")
expect_error(["npu-compile", "absent", "-o=new", "--header=new"], "'new' is named for two")
expect_error(["npu-run", "old", "--report=old"], "writing 'old' would replace the input 'old'")
expect_error(["npu-compile", "absent", "--target=old", "-o=old"], "writing 'old' would replace")
expect_error(["npu-run", "absent", "--output=no/new"], "cannot write 'no/new': No such file")
if os.geteuid():
    old.chmod(0o400)
    expect_error(["npu-run", "absent", "--output=old"], "cannot write 'old': Permission denied")
    old.chmod(0o600)

# Once a tool opens the pipe, its first file is written but not yet in place. The pipe then fills.
large = Path.cwd().with_suffix(".mlir")
large.write_text(
    "func.func @main(%x: tensor<1000000xi8>) -> (tensor<1000000xi8>, tensor<1000000xi8>) {"
    "  return %x, %x : tensor<1000000xi8>, tensor<1000000xi8> }"
)
for number in signal.SIGINT, signal.SIGTERM:
    command = ["npu-run", large, "--output=old", "--output=pipe"]
    process = subprocess.Popen(command, preexec_fn=restore_interrupts)
    with process, Path("pipe").open("rb"):
        assert len(list_files()) == 3
        process.send_signal(number)
        assert process.wait() == -number
    expect_untouched()

# A file that is replaced keeps its permissions, wherever it is and however long its name.
private = Path("100%", "x" * 255)
private.parent.mkdir()
private.touch(0o600)
subprocess.run(["npu-opt", model, "-o", private], check=True)
assert private.stat().st_mode & 0o777 == 0o600 and "func.func" in private.read_text()
