"""Compilation with numba, cached on disk wherever that is possible."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _source_digest(module_name: str) -> str:
    """A digest of a module and of each module from which it imports compiled code."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(Path(inspect.getfile(module)).read_bytes())
    imported = {
        value.__module__ for value in vars(module).values() if "numba" in type(value).__module__
    }
    for name in sorted(imported - {module_name}):
        if name.startswith("qbench."):
            digest.update(_source_digest(name).encode())
    return digest.hexdigest()


class _ForgivingCache(FunctionCache):
    """numba's cache, except that it survives damage and notices a change to a callee's file."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _source_digest(self._py_func.__module__)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a truncated file can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def compiled(function: Function) -> Function:
    """Compile on first call. The result releases the GIL, so that threads can share the work."""
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", fastmath={"contract"})
    with suppress(RuntimeError):  # raised where no folder is writable
        dispatcher._cache = _ForgivingCache(function)
    return dispatcher
