"""`npu.compile`, and the model that it returns."""

import html
import json
import os
import threading
import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from npu._arguments import Argument, Shapes, check_shapes, default_shapes, is_static, parse_shapes
from npu._arrays import Array, as_array, check_layout, get_dtype, to_bytes
from npu._core import OUT_OF_MEMORY, Error, Executable, Progress
from npu._files import find_inputs, save
from npu._interrupts import reports_lack_of_memory
from npu._options import TargetLike, check_flag, check_schedule, load_target
from npu._process import CompilerProcess
from npu._source import Source, open_source

if TYPE_CHECKING:
    import torch

_MAX_VARIANTS = 16


class CompileWarning(UserWarning):
    """The remarks of a compilation, such as that a layer runs on the host."""


class _Variant:
    """A model compiled for one set of shapes."""

    def __init__(self, executable: Executable, compile_seconds: float) -> None:
        self.executable = executable
        self.compile_seconds = compile_seconds
        self._dtypes = [get_dtype(code) for code, _ in executable.argument_types]
        self._results = [(get_dtype(code), shape) for code, shape in executable.result_types]

    def run(self, arguments: Sequence[Argument], arrays: Sequence[Array]) -> tuple[Array, ...]:
        results = self.executable.run(list(map(to_bytes, arrays, self._dtypes, arguments)))
        return tuple(
            result.view(dtype).reshape(shape)
            for result, (dtype, shape) in zip(results, self._results, strict=True)
        )


class Model:
    """A compiled model on a software NPU of its own. `npu.compile` makes one.

    Threads may call it at once.
    """

    def __init__(
        self,
        source: Source,
        options: Mapping[str, Any],
        read_seconds: float,
        inputs: Sequence[bytes],
    ) -> None:
        self._inputs = inputs
        self._arguments = source.arguments
        self._source: Source | None = source
        self._options = options
        self._read_seconds = read_seconds
        self._variants: dict[Shapes, _Variant] = {}
        self._latest: _Variant | None = None
        self._lock = threading.Lock()

    def __call__(self, *inputs: ArrayLike) -> tuple[Array, ...]:
        """Runs the model on an array for each argument, and returns one for each result."""
        # A wrapper would slow short calls down.
        try:
            arrays = [as_array(value, index) for index, value in enumerate(inputs)]
            shapes = tuple(array.shape for array in arrays)
            variant = self._select(shapes)
            for value, array, argument in zip(inputs, arrays, self._arguments, strict=True):
                check_layout(value, array, argument)
            return variant.run(self._arguments, arrays)
        except MemoryError:
            raise Error(OUT_OF_MEMORY) from None

    @property
    @reports_lack_of_memory
    def report(self) -> dict[str, Any]:
        """What a run costs, as `npu-run --report` writes it, for the shapes last used."""
        variant = self._select_latest()
        report: dict[str, Any] = json.loads(variant.executable.report(variant.compile_seconds))
        return report

    @reports_lack_of_memory
    def save_page(self, path: str | os.PathLike[str]) -> None:
        """Saves the report as one HTML page, as `npu-run --report=FILE.html` does."""
        save(path, self._render_page(), self._inputs)

    @reports_lack_of_memory
    def save_trace(self, path: str | os.PathLike[str]) -> None:
        """Saves a trace for Perfetto, as `npu-run --trace` does."""
        save(path, self._select_latest().executable.trace(), self._inputs)

    def _repr_html_(self) -> str:
        """Shows the page in a notebook, in a frame that cannot reach the notebook."""
        try:
            page = self._render_page().decode()
        except Error as error:
            return f"<pre>npu.Model: {html.escape(str(error))}</pre>"
        return (
            '<iframe sandbox="allow-scripts" title="NPU report"'
            f' style="width: 100%; height: 900px; border: 0" srcdoc="{html.escape(page)}"></iframe>'
        )

    def _render_page(self) -> bytes:
        variant = self._select_latest()
        return variant.executable.page(variant.compile_seconds)

    def _select_latest(self) -> _Variant:
        return self._latest or self._select(
            default_shapes(self._arguments, "call the model first, or give input_shapes")
        )

    def _select(
        self, shapes: Shapes, process: CompilerProcess | None = None, stacklevel: int = 3
    ) -> _Variant:
        messages: list[str] = []
        with self._lock:
            # The dictionary is in the order of use.
            variant = self._variants.pop(shapes, None)
            if variant is None:
                variant, messages = self._compile(shapes, process or CompilerProcess())
            self._latest = self._variants[shapes] = variant
            if len(self._variants) > _MAX_VARIANTS:
                del self._variants[next(iter(self._variants))]
        if messages:
            warnings.warn("\n".join(messages), CompileWarning, stacklevel=stacklevel)
        return variant

    def _compile(self, shapes: Shapes, process: CompilerProcess) -> tuple[_Variant, list[str]]:
        # A module with no function to select has no arguments, and the compiler says why.
        if self._arguments or self._latest:
            check_shapes(self._arguments, shapes)
        assert self._source is not None, "the only shapes that fit have been compiled"
        start = time.perf_counter()
        is_final = is_static(self._arguments)
        with Progress(self._read_seconds), process:
            mlir = self._source.load(shapes)
            messages, (module, code) = process.request(
                mlir, "compile", shapes=() if is_final else shapes, **self._options
            )
            process.close()
            executable = Executable(module, code, self._options["entry"], mlir.name, mlir.contents)
        if is_final:
            self._source = None
        return _Variant(executable, self._read_seconds + time.perf_counter() - start), messages


@reports_lack_of_memory
def compile(
    model: "str | bytes | os.PathLike[str] | torch.nn.Module",
    target: TargetLike | None = None,
    *,
    example_inputs: "Sequence[ArrayLike] | torch.Tensor | Array | None" = None,
    input_shapes: Iterable[Iterable[int]] | Mapping[str, Iterable[int]] | None = None,
    entry: str | None = None,
    timing_only: bool = False,
    tile: str | Mapping[str, int] | None = None,
    layout: Literal["auto", "nhwc", "nchw"] = "auto",
    buffers: int | None = None,
    max_chain: int | None = None,
    fuse: bool = True,
    host_fallback: bool = True,
    remarks: bool = False,
) -> Model:
    """Compiles a model for the software NPU.

    A model with dynamic sizes is compiled when it is called, once for each set of shapes.

    Args:
        model: The path of a .tflite, .onnx or MLIR file; MLIR text or bytecode; or a PyTorch
            module.
        target: "edge", "micro", "strict" or "large"; the path of a target file; or the keys of
            one. By default, the module's own target, or "edge".
        example_inputs: The arguments to trace a PyTorch module with.
        input_shapes: The shapes to compile for now: one for each argument, or some by name.
        entry: The function to compile, if several are public.
        timing_only: Generate no code: the model has a report, but cannot be called. Weights may
            be elided.
        tile, layout, buffers, max_chain, fuse, host_fallback, remarks: The schedule options of
            `npu-run`.

    Raises:
        Error: If the model cannot be read, converted or compiled, or an option is invalid.
    """
    start = time.perf_counter()
    loaded = load_target(target)
    options = {
        "target": loaded and loaded.to_json(),
        "entry": entry or "",
        "timing_only": check_flag("timing_only", timing_only),
        **check_schedule(tile, layout, buffers, max_chain, fuse, host_fallback, remarks),
    }
    with CompilerProcess() as process:
        with Progress(0):
            source = open_source(model, entry or "", example_inputs, process)
        result = Model(source, options, time.perf_counter() - start, find_inputs(model, target))
        if input_shapes is not None:
            shapes = parse_shapes(source.arguments, input_shapes)
        elif is_static(source.arguments):
            shapes = default_shapes(source.arguments, "give input_shapes")
        else:
            return result
        # A warning passes over the frame of this function's wrapper too.
        result._select(shapes, process, stacklevel=4)
    return result
