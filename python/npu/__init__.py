"""Compiles neural networks for an accelerator with a small SRAM, and runs them on a software NPU.

model = npu.compile("mobilenet.tflite", target="edge")
(logits,) = model(image)
model.report["cycles"]
"""

from npu._core import Error
from npu._model import CompileWarning, Model, compile
from npu._rows import Sweep
from npu._sweep import sweep

__all__ = ["CompileWarning", "Error", "Model", "Sweep", "compile", "sweep"]
