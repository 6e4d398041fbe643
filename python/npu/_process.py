"""Runs the compiler in a process of its own.

MLIR and LLVM can neither be stopped inside a pass nor recover from a lack of memory, and an MLIR
context keeps every constant that was made in it. A process can be ended at any time, and that
gives all its memory back.
"""

import contextlib
import select
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from npu import _core, _worker
from npu._core import OUT_OF_MEMORY, Error
from npu._interrupts import POLL_SECONDS


@dataclass(frozen=True)
class Mlir:
    """A module as text or bytecode, and the name that its diagnostics give as their place."""

    name: bytes
    contents: bytes


class _Child:
    def __init__(self) -> None:
        self._loaded: Mlir | None = None
        self._socket, theirs = socket.socketpair()
        with theirs, contextlib.ExitStack() as on_failure:
            on_failure.enter_context(self._socket)
            for end in (self._socket, theirs):
                end.setblocking(True)
            # A terminal sends Ctrl-C to the child too, but the handler here decides what it means.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, ())
            try:
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-S", _worker.__file__, _core.__file__],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                )
                on_failure.callback(self._process.wait)
                on_failure.callback(self._process.kill)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            on_failure.pop_all()
        self._replies = self._socket.makefile("rb")

    def exchange(self, mlir: Mlir, action: str, options: object) -> tuple[Any, list[bytes]]:
        blobs = [] if mlir is self._loaded else [mlir.contents]
        self._loaded = mlir
        _worker.send(self._write, (mlir.name, action, options), blobs)
        poller = select.poll()
        poller.register(self._socket, select.POLLIN)
        while not poller.poll(1000 * POLL_SECONDS) and self._process.poll() is None:
            pass
        return _worker.receive(self._replies)

    def end(self) -> int:
        """Returns the exit status."""
        self._process.kill()
        status = self._process.wait()
        self._replies.close()
        self._socket.close()
        return status

    def _write(self, data: bytes) -> None:
        self._socket.sendall(data, socket.MSG_NOSIGNAL)


def _explain(status: int) -> str:
    if status == _worker.OUT_OF_MEMORY_STATUS:
        return OUT_OF_MEMORY
    if status == -signal.SIGKILL:
        return f"the compiler's process was killed, perhaps because it was {OUT_OF_MEMORY}"
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"the compiler's process ended unexpectedly ({cause})"


class CompilerProcess:
    """Starts with the first request, and ends with the `with` block.

    It serves one thread at a time, but any thread may close it.
    """

    def __init__(self) -> None:
        self._child: _Child | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._child:
                self._child.end()

    def request(self, mlir: Mlir, action: str, /, **options: object) -> tuple[Any, Sequence[bytes]]:
        """Calls the method `action` of a `_core.Program`, and returns its value and its blobs."""
        child = self._start()
        try:
            (error, value), blobs = child.exchange(mlir, action, options)
        except BaseException as failure:
            # The reply is lost, so the next request needs another process.
            with self._lock:
                self._child = None
                status = child.end()
            if isinstance(failure, MemoryError):
                raise Error(OUT_OF_MEMORY) from None
            if isinstance(failure, EOFError | ConnectionError):
                raise Error(_explain(status)) from None
            raise
        if error is not None:
            raise Error(error)
        return value, blobs

    def _start(self) -> _Child:
        with self._lock:
            if self._is_closed:
                raise Error("the compiler's process has been closed")
            try:
                self._child = self._child or _Child()
            except OSError as error:
                raise Error(f"cannot start the compiler's process: {error}") from error
            return self._child


class ProcessPool:
    """Lends a process to each thread that needs one. `close` ends them all, even those at work."""

    def __init__(self) -> None:
        self._all: list[CompilerProcess] = []
        self._idle: list[CompilerProcess] = []
        self._is_closed = False
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for process in self._all:
            process.close()

    @contextlib.contextmanager
    def borrow(self) -> Iterator[CompilerProcess]:
        with self._lock:
            if self._is_closed:
                raise Error("the compiler's processes have been closed")
            if not self._idle:
                self._all.append(CompilerProcess())
                self._idle.append(self._all[-1])
            process = self._idle.pop()
        try:
            yield process
        finally:
            self._idle.append(process)
