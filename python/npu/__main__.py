"""The `npu` command."""

import os
import signal
import sys
from pathlib import Path

from npu import _core, _frontends
from npu._arguments import Shapes, check_shapes, default_shapes, parse_shapes

_USAGE = """\
usage: npu COMMAND

  run MODEL [FLAG...]  compile a .tflite, .onnx or MLIR file, and run it on the software NPU

`npu run --help` lists the flags."""


def _convert(path: bytes, given: list[str]) -> tuple[bytes, Shapes] | None:
    front_end = _frontends.open_file(Path(os.fsdecode(path)))
    if front_end is None:
        return None
    arguments = front_end.arguments
    shapes = (
        parse_shapes(arguments, given)
        if given
        else default_shapes(arguments, "give it with --input or --input-shape")
    )
    check_shapes(arguments, shapes)
    return front_end.convert(shapes), shapes


def main() -> int:
    match sys.argv[1:]:
        case ["run", *flags]:
            # Python's own handlers would wait for the C++ code to return.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            return _core.run_main([b"npu run", *map(os.fsencode, flags)], _convert)
        case ["-h" | "--help" | "help"]:
            print(_USAGE)
            return 0
        case [command, *_]:
            print(f"error: there is no command '{command}'", file=sys.stderr)
    print(_USAGE, file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
