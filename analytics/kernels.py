"""The decorators that compile a function with numba.

numba is imported when a kernel is first called. So the web server, which imports the methods only
for their options, never waits for it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial, update_wrapper
from threading import Lock
from typing import Any, TypeVar, cast

from analytics.version import kernel_hash

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")
_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []  # helpers, with their flags
_registering = Lock()


def jit(function: Function, **flags: Any) -> Function:
    """Compile `function` at its first call, and keep the machine code for other processes."""
    return cast("Function", LazyKernel(function, partial(_cached_dispatcher, **flags)))


def jit_simd(function: Function) -> Function:
    """A kernel whose sums may be reordered to vectorise. NaN and infinity keep their meaning."""
    return jit(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def jit_inner(function: Function, **flags: Any) -> Function:
    """A helper that kernels call. It compiles sooner, as it needs no entry from Python.

    It vectorises sums if its caller does, and Python runs it as the plain function that it is.
    """
    kernel_hash(function.__code__.co_filename)  # now, as in `LazyKernel`
    _unregistered.append((function, flags))
    return function


def jit_inner_inline(function: Function) -> Function:
    """A helper that is written into the kernels that call it, and is plain Python elsewhere."""
    return jit_inner(function, inline="always")


def jit_inline(function: Function) -> Function:
    """A helper that is written into its caller, as each level of calls compiles all below it again."""
    return cast("Function", LazyKernel(function, lambda f: _numba().njit(inline="always")(f)))


def intrinsic(function: Callable[..., Any]) -> Any:
    """numba's `intrinsic`, for an instruction of the processor that Python has no word for."""
    return LazyKernel(function, lambda f: _numba().extending.intrinsic(f))


@jit_inner
def as_variable(constant: Value) -> Value:
    """For a kernel's argument. numba would compile the kernel again for each constant."""
    return constant


class LazyKernel:
    """Stands in for what `decorate` makes of a function, which it calls when that is first needed."""

    def __init__(self, function: Callable[..., Any], decorate: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.py_func, self._decorate = function, decorate
        kernel_hash(function.__code__.co_filename)  # now, in case the file is edited before a call

    @cached_property
    def decorated(self) -> Any:
        return self._decorate(self.py_func)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.decorated(*arguments, **named)

    @property
    def targetoptions(self) -> dict[str, Any]:
        """Where numba looks to see whether a function is to be inlined."""
        return getattr(self.decorated, "targetoptions", {})

    @cached_property
    def _numba_type_(self) -> Any:
        """How numba sees this when a kernel calls it."""
        decorated, typing = self.decorated, _numba().core.registry.cpu_target.typing_context
        typing.refresh()  # so that it knows of a new intrinsic
        return typing.resolve_value_type(decorated)


@contextmanager
def when_compiling(tell: Callable[[bool], None]) -> Iterator[None]:
    """Call `tell(True)` when numba starts to compile a kernel, and `tell(False)` when it is done."""
    from numba.core import event

    class Watcher(event.Listener):
        depth = 0  # a kernel's helpers are compiled within it

        def on_start(self, _: event.Event) -> None:
            self.depth += 1
            tell(True)

        def on_end(self, _: event.Event) -> None:
            self.depth -= 1
            tell(self.depth > 0)

    with event.install_listener("numba:compile", Watcher()):
        yield


def _cached_dispatcher(function: Callable[..., Any], **flags: Any) -> Any:
    from analytics.kernel_cache import KernelCache

    # Serial on purpose: folds and models are spread over worker processes instead.
    compiler = _numba().njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **flags)
    dispatcher = compiler(function)
    with suppress(RuntimeError):  # no folder can be written to, so every process compiles
        dispatcher._cache = KernelCache(function)
    return dispatcher


def _numba() -> Any:
    """The library, once it has been told of every helper so far."""
    import numba.extending

    with _registering:
        while _unregistered:
            helper, flags = _unregistered.pop()
            register = numba.extending.register_jitable
            register(error_model="numpy", no_cfunc_wrapper=True, **flags)(helper)
    return numba
