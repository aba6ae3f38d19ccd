"""Runs jobs in a process of their own, which is replaced if it hangs or dies."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.context import ForkContext, SpawnContext
from multiprocessing.process import BaseProcess
from typing import Any

from .devices import Gpu, Simulator
from .kit import Kit
from .ops import Named
from .results import Result, Status


@dataclass(frozen=True)
class Bench:
    """What a job has to work with."""

    kit: Kit
    device: Simulator
    should_time: bool


@dataclass(frozen=True)
class Step:
    """Says who is to blame if the job goes no further."""

    name: str


@dataclass(frozen=True)
class Interim:
    """A result that stands unless a fuller one follows."""

    result: Result


Report = Iterator[Step | Interim | Result]


@dataclass(frozen=True)
class Job:
    """`run` gives a result for each name."""

    run: Callable[[Bench, Any, list[str]], Report]
    case: Named
    names: list[str]


@dataclass(frozen=True)
class _End:
    status: Status = "ok"
    problem: str = ""
    can_go_on: bool = True


class StartError(Exception):
    pass


class NotRunError(Exception):
    """The machine lacks what a step needs."""


def get_context(kit: Kit) -> ForkContext | SpawnContext:
    """CUDA does not support fork. Without it, a fork saves importing PyTorch."""
    if kit.is_simulated:
        return multiprocessing.get_context("fork")
    return multiprocessing.get_context("spawn")


def _describe(error: Exception) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__


def _serve_job(pipe: Connection, bench: Bench, job: Job) -> _End:
    try:
        for message in job.run(bench, job.case, job.names):
            pipe.send(message)
        return _End()
    except (ModuleNotFoundError, NotRunError) as error:
        return _End("not run", _describe(error))
    except Exception as error:
        problem = _describe(error)
    try:
        bench.device.wait()
    except RuntimeError:
        # After a kernel's fault, CUDA refuses all further work in a process.
        return _End("failed", problem, can_go_on=False)
    return _End("failed", problem)


def _serve(pipe: Connection, kit: Kit, should_time: bool) -> None:
    try:
        bench = Bench(kit, Simulator() if kit.is_simulated else Gpu(), should_time)
        pipe.send(bench.device.describe())
    except Exception as error:
        pipe.send(_End("failed", _describe(error)))
        return
    while job := pipe.recv():
        pipe.send(_serve_job(pipe, bench, job))


class Worker:
    def __init__(self, kit: Kit, should_time: bool) -> None:
        self._kit, self._should_time = kit, should_time
        self._process: BaseProcess | None = None

    def start(self, deadline: float) -> dict[str, str]:
        """Describes the machine."""
        context = get_context(self._kit)
        self._pipe, theirs = context.Pipe()
        arguments = theirs, self._kit, self._should_time
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()
        message = self._receive(deadline, float("inf"))
        if not isinstance(message, dict):
            self._kill()
            raise StartError(getattr(message, "problem", ""))
        return message

    def close(self) -> None:
        """Lets the process end by itself, so that a sanitizer in it can report."""
        if self._process:
            if self._process.is_alive():
                self._pipe.send(None)
            self._process.join(5)
            self._kill()

    def run(self, job: Job, deadline: float, patience: float) -> Iterator[Result]:
        """After a failure, starts the job again for the names that are left.

        No step may take more than `patience` seconds.
        """
        names, answered = list(job.names), set()
        while names:
            blamed, end = None, self._begin(Job(job.run, job.case, names), deadline)
            while not end:
                message = self._receive(deadline, patience)
                if isinstance(message, Step):
                    blamed = message.name
                elif isinstance(message, Interim):
                    answered.add(message.result.name)
                    yield message.result
                elif isinstance(message, Result):
                    names.remove(message.name)
                    yield message
                else:
                    assert isinstance(message, _End)
                    end = message
            if not end.can_go_on:
                self._kill()
            if end.status == "ok":
                return
            is_over = blamed not in names or time.monotonic() >= deadline
            for name in list(names) if is_over else [str(blamed)]:
                names.remove(name)
                if name not in answered or end.status == "failed":
                    yield Result(job.case.name, name, end.status, end.problem)

    def _begin(self, job: Job, deadline: float) -> _End | None:
        if time.monotonic() >= deadline:
            return _End("not run", "out of time")
        try:
            if not self._process:
                self.start(deadline)
            self._pipe.send(job)
        except (StartError, OSError) as error:
            return _End("not run", str(error), can_go_on=False)
        return None

    def _receive(self, deadline: float, patience: float) -> object:
        left = deadline - time.monotonic()
        try:
            if left > 0 and self._pipe.poll(min(left, patience)):
                return self._pipe.recv()
        except (EOFError, OSError):
            return _End("failed", "it crashed", can_go_on=False)
        if left <= patience:
            return _End("not run", "out of time", can_go_on=False)
        return _End("failed", f"no answer in {patience:g} s", can_go_on=False)

    def _kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join(5)
            self._pipe.close()
            self._process = None
