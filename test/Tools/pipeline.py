"""Runs npu-pipeline up to the command table, and keeps the IR after each pass."""

import re
import shutil
import subprocess
from pathlib import Path

LAST_PASS = "convert-npu-to-runtime"
SEPARATOR = "// -----\n"


class PassError(Exception):
    """npu-opt failed. This holds what it said."""


def call_npu_opt(*arguments, text=None):
    process = subprocess.run(["npu-opt", *arguments], input=text, capture_output=True, text=True)
    if process.returncode:
        raise PassError(f"npu-opt exited with {process.returncode}\n{process.stderr}")
    return process


class Pipeline:
    def __init__(self, options):
        """`options` are those of npu-pipeline, as in `target=micro buffers=2`."""
        flags = f"--npu-pipeline={options}", "--dump-pass-pipeline"
        dump = call_npu_opt(*flags, text="func.func @main() { return }").stderr
        passes = dump.partition("npu-offload,")[2].partition(LAST_PASS)[0] + LAST_PASS
        self._names = re.findall(r"^ *([\w-]+)(?=[{,]|$)", passes, flags=re.M)
        passes = re.sub(r"\n *", "", passes)
        self._flags = f"--pass-pipeline=builtin.module({passes})", "--mlir-disable-threading"

    def get_stages(self, model, *flags):
        """Return a file in `stages/` with the output of each pass that changes anything."""
        shutil.rmtree("stages", ignore_errors=True)
        call_npu_opt(
            model,
            *self._flags,
            *flags,
            f"--mlir-print-ir-after={','.join(self._names)}",
            "--mlir-print-ir-after-change",
            "--mlir-print-ir-module-scope",
            "--mlir-print-ir-tree-dir=stages",
            "--emit-bytecode",
            "-o=/dev/null",
        )
        files = {path.stem.rpartition("_")[2]: path for path in Path("stages").rglob("*.mlir")}
        return {name: files[name] for name in self._names if name in files}

    def finish(self, paths):
        """Return the text that the passes make of each file."""
        # The comment that each starts with would split it.
        text = SEPARATOR.join(path.read_text().partition("\n")[2] for path in paths)
        output = call_npu_opt(*self._flags, "--split-input-file", text=text).stdout
        return [part.strip() for part in output.split(SEPARATOR)]
