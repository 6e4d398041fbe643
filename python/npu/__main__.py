"""The `npu` command."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from npu import _core, _files, _frontends, _sweep_command
from npu._arguments import Shapes, choose_shapes
from npu._interrupts import cleaning_up

_USAGE = """\
usage: npu COMMAND

  run MODEL [FLAG...]      compile a .tflite, .onnx or MLIR file, and run it on the software NPU
  sweep MODEL KEY=VALUES   time it on a grid of targets
  convert MODEL -o FILE    save a .tflite or .onnx file as MLIR, for npu-compile and npu-opt

`npu COMMAND --help` lists the flags."""


def _convert(path: bytes, given: list[str]) -> tuple[bytes, Shapes] | None:
    front_end = _frontends.open_file(Path(os.fsdecode(path)))
    if front_end is None:
        return None
    advice = "give it with --input or --input-shape"
    shapes = choose_shapes(front_end.arguments, given or None, advice)
    return front_end.convert(shapes), shapes


class _StoreOnce(argparse.Action):
    """Refuses an empty value, and a second one, which argparse would let replace the first."""

    is_given = False

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        name = option_string or f"the {self.dest}"
        if self.is_given:
            raise _core.Error(f"{name} is given twice; give it once")
        if values == "":
            raise _core.Error(f"{name} is empty; give it a value")
        self.is_given = True
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    def __init__(self, command: str) -> None:
        super().__init__(f"npu {command}", allow_abbrev=False)
        self.register("action", None, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        raise _core.Error(f"{message}; see {self.prog} --help")


def _save_converted(parser: argparse.ArgumentParser, flags: list[str]) -> None:
    parser.description = "Saves a model as MLIR bytecode."
    parser.add_argument("model", help="a .tflite or .onnx file")
    parser.add_argument("-o", dest="output", required=True, metavar="model.mlirbc")
    parser.add_argument("--input-shape", action="append", default=[], metavar="1x224x224x3")
    args = parser.parse_args(flags)
    model, output = os.fsencode(args.model), os.fsencode(args.output)
    _files.check_outputs([output], [model])
    converted = _convert(model, args.input_shape)
    if converted is None:
        raise _core.Error(f"'{args.model}' is neither a .tflite nor an .onnx file")
    _core.write_files([(output, converted[0])])


def main() -> int:
    # Python's own handlers would wait for the C++ code to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    match sys.argv[1:]:
        case ["run", *flags]:
            arguments = [b"npu run", *map(os.fsencode, flags)]
            return _core.run_main(arguments, _convert, _files.list_parts)
        case ["sweep" | "convert" as command, *flags]:
            action = _sweep_command.run if command == "sweep" else _save_converted
            try:
                with cleaning_up():
                    action(_Parser(command), flags)
            except _core.Error as error:
                print(f"error: {error}", file=sys.stderr)
                return 1
            return 0
        case ["-h" | "--help" | "help"]:
            print(_USAGE)
            return 0
        case [command, *_]:
            print(f"error: there is no command '{command}'", file=sys.stderr)
    print(_USAGE, file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
