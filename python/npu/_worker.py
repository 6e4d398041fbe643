"""The compiler's process, which `CompilerProcess` runs as a script.

It imports little, and not the package with its NumPy, so that it starts quickly. Its standard
input is a socket, on which it answers one request at a time.
"""

from __future__ import annotations

import _thread
import marshal
import os
import select
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from io import BufferedIOBase
    from typing import Any

OUT_OF_MEMORY_STATUS = 12

_LENGTH_BYTES = 8


def send(write: Callable[[bytes], object], value: Any, blobs: Sequence[bytes] = ()) -> None:
    """A message is a value of built-in types, and blobs, which may be too large for `marshal`."""
    head = marshal.dumps((value, [len(blob) for blob in blobs]))
    for part in (len(head).to_bytes(_LENGTH_BYTES) + head, *blobs):
        write(part)


def receive(stream: BufferedIOBase) -> tuple[Any, list[bytes]]:
    def read(size: int) -> bytes:
        part = stream.read(size)
        if len(part) < size:
            raise EOFError
        return part

    value, sizes = marshal.loads(read(int.from_bytes(read(_LENGTH_BYTES))))
    return value, list(map(read, sizes))


def _load_core(path: str) -> Any:
    from importlib.machinery import ExtensionFileLoader, ModuleSpec

    loader = ExtensionFileLoader("npu._core", path)
    core = loader.create_module(ModuleSpec("npu._core", loader, origin=path))
    loader.exec_module(core)
    return core


def _exit_with_parent() -> None:
    """The socket is closed however the parent ends."""
    poller = select.poll()
    poller.register(0, select.POLLHUP)
    poller.poll()
    os._exit(0)


def _perform(program: Any, action: str, options: dict[str, Any]) -> tuple[Any, Sequence[bytes]]:
    result = getattr(program, action)(**options)
    return (result[0], result[1:]) if isinstance(result, tuple) else (result, ())


def _serve(core: Any) -> None:
    contents, program = b"", None
    with open(0, "rb", closefd=False) as requests, open(0, "wb", closefd=False) as replies:
        while True:
            (name, action, options), blobs = receive(requests)
            if blobs:
                contents, program = blobs.pop(), None
            try:
                program = program or core.Program(contents, name)
                value, results = _perform(program, action, options)
                send(replies.write, (None, value), results)
            except (core.Error, TypeError) as error:
                send(replies.write, (str(error), None))
            replies.flush()
            # An MLIR context frees nothing until it ends, so each compilation has its own.
            if action != "arguments":
                program = None


def _main() -> None:
    try:
        _thread.stack_size(1 << 18)
        _thread.start_new_thread(_exit_with_parent, ())
        core = _load_core(sys.argv[1])
        core.exit_without_memory(OUT_OF_MEMORY_STATUS)
        _serve(core)
    except MemoryError:
        os._exit(OUT_OF_MEMORY_STATUS)
    except (EOFError, ConnectionError):
        os._exit(0)


if __name__ == "__main__":
    _main()
