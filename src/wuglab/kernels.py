"""How hot loops are compiled.

numba's cache does not notice a change in a callee from another file, so kernels that call each other
share a file, or name the other files with `kernel_using`.
"""

import inspect
import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
_ARITHMETIC: dict[str, Any] = _INNER | {"_nrt": False, "fastmath": {"reassoc", "contract"}}


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk and release the GIL."""
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:  # no folder for the cache is writable
        return cast(Function, numba.njit(function, nogil=True, **_OPTIONS))


def kernel_using(*modules: ModuleType) -> Callable[[Function], Function]:
    """A `kernel` that calls into these modules. Its cache is named after their source, so never stale."""
    digest = zlib.crc32(b"".join(Path(inspect.getfile(module)).read_bytes() for module in modules))

    def decorate(function: Function) -> Function:
        function.__qualname__ += f"_{digest:x}"
        return kernel(function)

    return decorate


def subkernel(function: Function) -> Function:
    """A kernel that only other kernels call. It compiles faster; calling it from Python crashes."""
    return cast(Function, numba.njit(function, **_INNER))


def arithmetic(function: Function) -> Function:
    """A `subkernel` that allocates nothing, so it skips reference counting. Its sums may be reordered."""
    return cast(Function, numba.njit(function, **_ARITHMETIC))


def inlined(function: Function) -> Function:
    """`arithmetic` that is copied into its callers. A call would copy each array of a large state."""
    return cast(Function, numba.njit(function, forceinline=True, **_ARITHMETIC))


class _CompileNotice(event.Listener):
    """Explains the pause of a first run."""

    said = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.said and compilation.data["dispatcher"].py_func.__module__.startswith("wuglab"):
            self.said = True
            logging.getLogger("wuglab").info("Compiling the solvers for this machine. This happens once.")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
