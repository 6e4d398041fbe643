"""What ends work early: Ctrl-C, and a lack of memory."""

import contextlib
import functools
import signal
import threading
from collections.abc import Callable, Iterator
from typing import ParamSpec, TypeVar

from npu._core import OUT_OF_MEMORY, Error

POLL_SECONDS = 0.1
"""The longest that a wait may block. A signal wakes only the thread that happens to receive it."""

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


@contextlib.contextmanager
def cleaning_up() -> Iterator[None]:
    """Where Ctrl-C would end the process at once, as in the command, unwinds the block first."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def reports_lack_of_memory(
    function: Callable[_Parameters, _Result],
) -> Callable[_Parameters, _Result]:
    """Makes `function` raise an `npu.Error` in place of a `MemoryError`."""

    @functools.wraps(function)
    def wrapper(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        try:
            return function(*args, **kwargs)
        except MemoryError:
            raise Error(OUT_OF_MEMORY) from None

    return wrapper
