"""Compiled kernels. This is the only module that imports Numba.

An `op` is a small function that kernels inline and that stays callable from Python. A `kernel`
is a compiled loop over arrays. A `generic` kernel is written once and compiled for each set of
ops that it is given. Kernels release the GIL, check no bounds, and give inf or NaN for 1/0.
"""

import hashlib
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path
from typing import Any, NamedTuple, cast

from numba import njit
from numba.core import event
from numba.extending import register_jitable

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_SOURCE_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(rb"^from (shiftpoint\.[\w.]+) import", re.MULTILINE)


def op[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call `function`. It has to be scalar loops over numbers and arrays.

    Examples
    --------
    >>> @op
    ... def double(x):
    ...     return 2 * x
    >>> double(3)
    6
    """
    vars(function)["_op"] = _Registered(function)
    return register_jitable(forceinline=True, **_OPTIONS)(function)


class _Registered(NamedTuple):
    """Workers get the functions of a script as copies. With this, a copy of an op is one too."""

    function: Callable[..., Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return _register_copy, (self.function,)


def _register_copy(function: Callable[..., Any]) -> _Registered:
    return _Registered(op(function))


def bare_op[Function: Callable[..., Any]](function: Function) -> Function:
    """An `op` that makes no array, and so need not count references to those that it is given.

    The counting can take most of the time of short steps that pass many arrays around.
    """
    return register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function)


def kernel[Function: Callable[..., Any]](function: Function, *ops: Callable[..., Any]) -> Function:
    """Compile `function` on first use, and keep the code on disk for later processes."""
    parts: list[Callable[..., Any]] = [function, *ops]
    modules = [part.__module__ or "" for part in parts]
    # A user's op in our cache index would break every process that cannot import it.
    if not all(module.startswith("shiftpoint.") for module in modules):
        return cast(Function, njit(**_OPTIONS)(function))
    # Numba names the cache file after __qualname__ and watches only the kernel's own source.
    names = [f"{part.__module__}.{part.__qualname__}" for part in parts]
    function.__qualname__ = f"{function.__name__}.{_digest(names, modules)}"
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # no cache folder is writable
        return cast(Function, njit(**_OPTIONS)(function))


def generic[**Ops, Function: Callable[..., Any]](
    factory: Callable[Ops, Function],
) -> Callable[Ops, Function]:
    """Compile the closure that `factory` returns, once for each set of (positional) ops.

    `.__wrapped__` is the factory itself, which runs the same body on plain Python functions.
    """
    compiled: dict[tuple[Any, ...], Function] = {}
    lock = threading.Lock()

    @wraps(factory)
    def specialise(*args: Ops.args, **kwargs: Ops.kwargs) -> Function:
        ops: tuple[Any, ...] = args
        with lock:  # else each thread that arrives at once compiles a copy of its own
            if ops not in compiled:
                compiled[ops] = kernel(factory(*args, **kwargs), *ops)
            return compiled[ops]

    return specialise


@contextmanager
def when_compiling(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once, if a kernel is not in the disk cache and has to be compiled."""
    pending = [announce]

    class Listener(event.Listener):
        def on_start(self, event: object) -> None:
            if pending:
                pending.pop()()

        def on_end(self, event: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def _digest(names: list[str], modules: list[str]) -> str:
    """A hash that changes with the source of the modules or of anything of ours they import."""
    reached = dict.fromkeys(modules)
    pending = list(reached)
    while pending:
        for name in map(bytes.decode, _OWN_IMPORT.findall(_source(pending.pop()))):
            if name not in reached:
                reached[name] = None
                pending.append(name)
    text = b"\0".join([*map(str.encode, names), *map(_source, reached)])
    return hashlib.sha256(text).hexdigest()[:16]


@cache
def _source(module: str) -> bytes:
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
