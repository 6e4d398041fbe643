"""Arrays as the extension module takes and gives them: as bytes, dense and in native order."""

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from npu._arguments import Argument
from npu._core import Error, copy_bfloat16

Array = NDArray[Any]

BF16_CODE = "<V2"


def get_dtype(code: str) -> np.dtype[Any]:
    if code != BF16_CODE:
        return np.dtype(code)
    # This import takes longer than all the others together.
    import ml_dtypes

    bfloat16: type[np.generic] = ml_dtypes.bfloat16
    return np.dtype(bfloat16)


def _from_dlpack(value: Any) -> Array:
    try:
        return np.from_dlpack(value)
    except (BufferError, RuntimeError):
        # NumPy has no bf16.
        if (bits := copy_bfloat16(value)) is None:
            raise
        return bits.view(get_dtype(BF16_CODE))


def as_array(value: ArrayLike, index: int) -> Array:
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    try:
        torch = sys.modules.get("torch")
        if torch and isinstance(value, torch.Tensor):
            if value.dtype == torch.bfloat16:
                return np.asarray(value.view(torch.int16).numpy(force=True)).view(
                    get_dtype(BF16_CODE)
                )
            value = value.numpy(force=True)
        elif hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return _from_dlpack(value)
        return np.asarray(value)
    except (BufferError, TypeError, ValueError, RuntimeError) as error:
        raise Error(f"argument {index} cannot be made an array: {error}") from error


def check_layout(value: object, array: Array, argument: Argument) -> None:
    """A model gets the elements of `array`, which is `value`, and not their places in memory."""
    if argument.strided_layer is None:
        return
    if not array.flags.c_contiguous or getattr(value, "storage_offset", int)():
        raise Error(
            f"{argument} must be contiguous and start its storage, since as_strided in layer"
            f" '{argument.strided_layer}' depends on that;"
            " pass its .clone(memory_format=torch.contiguous_format)"
        )


def to_bytes(array: Array, dtype: np.dtype[Any], argument: Argument) -> NDArray[np.uint8]:
    # Only the byte order may differ: a cast would hide a missing quantisation.
    if array.dtype != dtype and not np.can_cast(array.dtype, dtype, "equiv"):
        raise Error(f"{argument} must have the dtype {dtype}, but has {array.dtype}")
    return np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8)
