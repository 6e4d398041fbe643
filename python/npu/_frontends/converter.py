"""Runs a converter in a process of its own, where it may print, abort or crash."""

import contextlib
import importlib.metadata
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from npu._core import OUT_OF_MEMORY, Error, Program
from npu._interrupts import POLL_SECONDS, cleaning_up

RESOURCES_SUFFIX = ".resources"
"""A job may leave the data of its resources in a second module, with this suffix."""

_NOISE = re.compile(
    "see current operation|absl::InitializeLog|^Failure while executing pass pipeline"
)
_MAX_LINES = 8
_MAX_LINE_LENGTH = 400


def summarize(text: str) -> str:
    """Returns the start of a converter's messages, which may go on to print all its weights."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    lines = [line for line in dict.fromkeys(lines) if not _NOISE.search(line)]
    return "\n".join(
        line[:_MAX_LINE_LENGTH] + "..." * (len(line) > _MAX_LINE_LENGTH)
        for line in lines[:_MAX_LINES]
    )


def _run_process(folder: str, job_file: Path, output: Path) -> tuple[int, str]:
    """Returns its exit status and what it printed. It has ended, even if this is interrupted."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, job_file, output],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "TMPDIR": folder},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        try:
            while True:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    log, _ = process.communicate(timeout=POLL_SECONDS)
                    return process.returncode, log.decode(errors="replace")
        finally:
            process.kill()
            process.wait()


@dataclass(frozen=True)
class Converter:
    distribution: str
    tested_version: str

    def require(self) -> None:
        """Raises ImportError if it is not installed, without loading it."""
        importlib.metadata.distribution(self.distribution)

    def run(self, name: str, job: Callable[[Path], None]) -> bytes:
        """Returns as bytecode the MLIR that `job`, which must pickle, writes to a given path."""
        with cleaning_up(), tempfile.TemporaryDirectory(prefix="npu-") as folder:
            output, job_file = Path(folder, "model.mlirbc"), Path(folder, "job.pickle")
            with job_file.open("wb") as file:
                pickle.dump(job, file)
            status, log = _run_process(folder, job_file, output)
            if status == 0:
                return output.read_bytes()
        raise Error(self._explain(name, status, log.replace(folder + os.sep, "")))

    def _explain(self, name: str, status: int, log: str) -> str:
        version = importlib.metadata.version(self.distribution)
        lines = [f"{self.distribution} {version} cannot convert '{name}':", summarize(log)]
        if status < 0:
            cause = "the model may be corrupt, or have a form of an op that it does not expect"
            lines.append(f"it crashed ({signal.strsignal(-status)}); {cause}")
        if version != self.tested_version:
            lines.append(
                f"note: npu reads MLIR 22, and other releases of the converter write other "
                f"versions of MLIR; pip install {self.distribution}=={self.tested_version}"
            )
        return "\n".join(filter(None, lines))


TOSA_CONVERTER = Converter("tosa-converter-for-tflite", "2026.2.0")
TORCH_MLIR = Converter("torch-mlir", "20261001")


def _work(job_file: Path, output: Path) -> None:
    try:
        with job_file.open("rb") as file:
            pickle.load(file)(output)
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)
    except Exception as error:
        sys.exit(str(error) or repr(error))
    try:
        program = Program(output.read_bytes(), b"its output")
        if (resources := output.with_suffix(RESOURCES_SUFFIX)).exists():
            program.take_resources(Program(resources.read_bytes(), b"its weights"))
    except Error as error:
        sys.exit(f"it wrote a newer MLIR than npu's MLIR 22 can read:\n{error}")
    output.write_bytes(program.bytecode())


if __name__ == "__main__":
    _work(*map(Path, sys.argv[1:]))
