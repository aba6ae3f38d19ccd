"""The job that calls tk on a library's own streams, and in its CUDA graphs."""

import gc
from collections.abc import Callable
from typing import Any

import tk_mlir
import torch

from .kit import DEFAULT_CHIP, DYNAMIC, Kit
from .libraries import CuPy, Library, PyTorch, Replay, import_jax
from .ops import Case, Tensor
from .results import Result
from .trial import Trial
from .worker import Bench, NotRunError, Report, Step


class _Caller:
    """A function, and two sets of operands for it in one library's tensors."""

    def __init__(self, library: Library, main: tk_mlir.Function, case: Case) -> None:
        self.library, self.main, self.case = library, main, case
        self.trials = [Trial(case, "cpu", seed) for seed in range(2)]
        self._sources = [self._put(trial.operands) for trial in self.trials]
        self.operands = self._put(self.trials[0].operands)
        out = self.trials[0].out
        self.out = None if out is None else library.put(out.numpy())
        self.errors = tk_mlir.DeferredErrors()
        # Loads the kernels, which a capture cannot.
        self.call()
        self.errors.wait()

    def _put(self, tensors: list[Tensor]) -> list[Tensor]:
        return [self.library.put(tensor.numpy()) for tensor in tensors]

    def set_operands(self, position: int) -> None:
        for operand, source in zip(self.operands, self._sources[position], strict=True):
            operand[...] = source

    def call(self) -> Tensor:
        with self.errors:
            return self.main(*self.operands, out=self.out)

    def call_for_result(self) -> Tensor:
        with self.errors:
            result = self.main(*self.operands)
        if type(result) is not type(self.operands[0]):
            raise AssertionError(f"the result is a {type(result).__name__}")
        return result

    def expect(self, position: int, result: Tensor = None) -> None:
        if result is None:
            result = self.operands[0] if self.case.is_donated else self.out
        values = torch.from_numpy(self.library.get(result))
        self.errors.wait()
        if self.trials[position].measure_error(values) > 1:
            raise AssertionError("wrong result")


def _expect_error(words: str, *actions: Replay) -> None:
    try:
        for action in actions:
            action()
    except tk_mlir.Error as error:
        if words not in str(error):
            raise
    else:
        raise AssertionError(f"no error says '{words}'")


def _check_stream(caller: _Caller) -> None:
    """The operands arrive late, so a kernel on another stream would read old ones."""
    # The first round may be slowed by the library, which compiles its own kernels.
    for position in 1, 0:
        caller.library.fall_behind()
        caller.set_operands(position)
        caller.expect(position, caller.call_for_result())


def _check_record_stream(caller: _Caller) -> None:
    """A slow stream reads a result that is dropped, while more calls make others."""
    caller.set_operands(1)
    result, maker = caller.call_for_result(), torch.cuda.current_stream()
    with caller.library.stream():
        reader = torch.cuda.current_stream()
        reader.wait_stream(maker)
        caller.library.fall_behind()
        copy = result.clone()
        result.record_stream(reader)
    del result
    caller.set_operands(0)
    for _ in range(4):
        caller.call_for_result()
    maker.wait_stream(reader)
    caller.expect(1, copy)


def _check_destroyed_stream(caller: _Caller) -> None:
    """A result is read and dropped after the stream that made it has gone."""
    with caller.library.stream() as stream:
        result = caller.call_for_result()
        stream.synchronize()
    del stream
    gc.collect()
    caller.expect(0, result)
    del result
    _check_stream(caller)


def _check_graph(caller: _Caller) -> None:
    replay = caller.library.capture(caller.call)
    for position in 1, 0:
        caller.set_operands(position)
        replay()
        caller.expect(position)


def _check_result_in_graph(caller: _Caller) -> None:
    """Each replay fills the result that the capture returned."""
    # Leaves a block in CuPy's pool, which cannot grow in a strict capture.
    caller.call_for_result()
    results: list[Tensor] = []
    replay = caller.library.capture(lambda: results.append(caller.call_for_result()))
    for position in 1, 0:
        caller.set_operands(position)
        replay()
        caller.expect(position, results[-1])


def _check_drops_in_graph(caller: _Caller) -> None:
    """A capture outlasts the end of a result and of errors, and the start of others."""
    earlier = [caller.call_for_result(), caller.errors]
    caller.errors = tk_mlir.DeferredErrors()

    def drop_and_call() -> None:
        earlier.clear()
        gc.collect()
        caller.call()

    replay = caller.library.capture(drop_and_call)
    caller.set_operands(1)
    replay()
    caller.expect(1)


def _check_bad_index(caller: _Caller) -> None:
    """A replay reports it, and the next replay is none the worse."""
    replay, index = caller.library.capture(caller.call), 123456789
    caller.operands[1][3:4] = index
    _expect_error(str(index), replay, caller.errors.wait)
    caller.set_operands(1)
    replay()
    caller.expect(1)


def _check_refusal(caller: _Caller) -> None:
    """A call that would wait cannot be captured."""

    def call() -> Tensor:
        return caller.main(*caller.operands, out=caller.out)

    _expect_error("cannot capture", lambda: caller.library.capture(call))


def _check_second_device(first: _Caller) -> None:
    """The tensors are on a GPU that is not the current one."""
    if torch.cuda.device_count() < 2:
        raise NotRunError("there is only one GPU")
    with first.library.device(1):
        caller = _Caller(first.library, first.main, first.case)
        caller.set_operands(1)
    result = caller.call_for_result()
    if result.device != caller.operands[0].device:
        raise AssertionError(f"the result is on {result.device}")
    caller.expect(1, result)


def _check_managed_memory(first: _Caller) -> None:
    assert isinstance(first.library, CuPy)
    cuda = first.library.cupy.cuda
    with cuda.using_allocator(cuda.malloc_managed):
        _check_stream(_Caller(first.library, first.main, first.case))


def _call_with_last(caller: _Caller, make: Callable[[Any, bool], Tensor]) -> None:
    """Another library makes the last operand, then drops it and makes another.

    Each library's stream is the late one in turn.
    """
    values = caller.trials[1].operands[-1].numpy()
    # The first round may be slowed by that library, which compiles its own kernels.
    for is_late in True, True, False:
        caller.set_operands(1)
        if not is_late:
            caller.library.fall_behind()
        last = make(values, is_late)
        with caller.errors:
            caller.main(*caller.operands[:-1], last, out=caller.out)
        del last
        make(0 * values, False)
        caller.expect(1)


def _check_cupy_operand(caller: _Caller) -> None:
    other = CuPy()

    def make(values: Any, is_late: bool) -> Tensor:
        source = other.put(values)
        if is_late:
            other.fall_behind()
        return source.copy()

    with other.stream():
        _call_with_last(caller, make)


def _check_jax_operand(caller: _Caller) -> None:
    jax = import_jax("cuda")

    def make(values: Any, is_late: bool) -> Tensor:
        source, ballast = jax.device_put(values), jax.numpy.zeros(PyTorch.ballast, "f")
        for _ in range(100 * is_late):
            ballast += 1
        return source + 0 * ballast[0]

    _call_with_last(caller, make)


_LIBRARIES = {"NumPy": Library, "PyTorch": PyTorch, "CuPy": CuPy}
_CHECKS = {
    "stream": _check_stream,
    "record_stream": _check_record_stream,
    "destroyed stream": _check_destroyed_stream,
    "graph": _check_graph,
    "result in a graph": _check_result_in_graph,
    "drops in a graph": _check_drops_in_graph,
    "bad index in a graph": _check_bad_index,
    "wait in a graph": _check_refusal,
    "second device": _check_second_device,
    "managed memory": _check_managed_memory,
    "CuPy operand": _check_cupy_operand,
    "JAX operand": _check_jax_operand,
}


def list_checks(kit: Kit, case: Case) -> list[str]:
    common = ["stream", "graph", "result in a graph", "drops in a graph"]
    common += ["bad index in a graph"] * case.is_indexed
    if kit.is_simulated:
        return [f"NumPy: {check}" for check in common]
    common += ["wait in a graph"] * case.is_indexed + ["second device"]
    checks = {
        "PyTorch": [*common, "CuPy operand", "JAX operand"],
        "CuPy": [*common, "managed memory"],
    }
    if not case.is_donated:
        checks["PyTorch"].append("record_stream")
        checks["CuPy"].append("destroyed stream")
    return [f"{library}: {check}" for library in checks for check in checks[library]]


def run_check(main: tk_mlir.Function, case: Case, name: str) -> None:
    kind, check = name.split(": ")
    library = _LIBRARIES[kind]()
    with library.stream():
        _CHECKS[check](_Caller(library, main, case))


def run_checks(bench: Bench, case: Case, names: list[str]) -> Report:
    variants = bench.kit.variants_of(case.name)
    main = bench.kit.load(variants.get(DYNAMIC) or variants[DEFAULT_CHIP])
    for name in names:
        yield Step(name)
        run_check(main, case, name)
        yield Result(case.name, name)
