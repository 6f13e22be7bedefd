"""One marked phase of a real pipeline, and one record's passage through it."""

import dataclasses
import functools
import inspect
import itertools
import time
from collections.abc import Callable, Iterator
from types import TracebackType
from typing import Any

from etlviz.tracer.crafted import Crafted, inside_tracer
from etlviz.tracer.diff import difference, differences
from etlviz.tracer.log import Log


class Phase:
    """Use it as a decorator, or as `with phase.step(record) as step`. Set `threads` when their number changes."""

    def __init__(self, name: str, log: Log, every: int) -> None:
        self.name = name
        self.threads = 1
        self.queue = 0
        self._log = log
        self._every = every
        self._numbers = itertools.count()  # next() on it is atomic, so untimed records take no lock

    def step(self, record: Any = None) -> "Step":
        if type(record) is Crafted:
            return _CheckedStep(self, record)
        number = next(self._numbers)
        return Step(record) if number % self._every else _TimedStep(self, record, number)

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        if inspect.isasyncgenfunction(function):
            raise TypeError(f"{self.name}: mark the inside of an async generator with `with phase.step(record)`.")
        if inspect.iscoroutinefunction(function):
            return functools.wraps(function)(self._around_coroutine(function))
        if inspect.isgeneratorfunction(function):
            return functools.wraps(function)(self._around_generator(function))
        return functools.wraps(function)(self._around_function(function))

    def _around_function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        numbers, every = self._numbers, self._every

        def marked(*args: Any, **kwargs: Any) -> Any:
            # Nearly every record takes the first return, so the way to it makes no object and no further call.
            for argument in (*args, *kwargs.values()) if kwargs else args:
                if type(argument) is Crafted:
                    step, args, kwargs = self._open(args, kwargs)
                    break
            else:
                number = next(numbers)
                if number % every:
                    return function(*args, **kwargs)
                step = _TimedStep(self, None, number)
            with step:
                step.output = function(*args, **kwargs)
            return step.output

        return marked

    def _around_coroutine(self, function: Callable[..., Any]) -> Callable[..., Any]:
        async def marked(*args: Any, **kwargs: Any) -> Any:
            step, args, kwargs = self._open(args, kwargs)
            step.has_own_thread = False
            with step:
                step.output = await function(*args, **kwargs)
            return step.output

        return marked

    def _around_generator(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def marked(*args: Any, **kwargs: Any) -> Iterator[Any]:
            step, args, kwargs = self._open(args, kwargs)
            return step.each(function(*args, **kwargs))

        return marked

    def _open(self, args: tuple, kwargs: dict[str, Any]) -> tuple["Step", tuple, dict[str, Any]]:
        """The step for a call, and the call's arguments with any tracer taken out of its envelope."""
        crafted = next((value for value in (*args, *kwargs.values()) if type(value) is Crafted), None)
        step = self.step(crafted)
        if crafted:
            args = tuple(step.input if value is crafted else value for value in args)
            kwargs = {key: step.input if value is crafted else value for key, value in kwargs.items()}
        return step, args, kwargs

    def _final_count(self) -> int:
        return next(self._numbers)


class Step:
    """Work on `input`, put the result in `output`, and hand `output` on after the block."""

    output: Any = None
    has_own_thread = True

    def __init__(self, record: Any) -> None:
        self.input = record

    def __enter__(self) -> "Step":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        pass

    def each(self, outputs: Iterator[Any]) -> Iterator[Any]:
        """The same passage, for a phase that yields its outputs."""
        return outputs


class _TimedStep(Step):
    def __init__(self, phase: Phase, record: Any, number: int) -> None:
        self.input = record
        self._phase = phase
        self._number = number
        self._threads = phase.threads
        self._seconds = self._cpu = 0.0

    def __enter__(self) -> Step:
        self._start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._stop()
        self._write()

    def each(self, outputs: Iterator[Any]) -> Iterator[Any]:
        while True:  # the clock stands still while the consumer has the thread
            self._start()
            try:
                output = next(outputs)
            except StopIteration:
                break
            finally:
                self._stop()
            yield output
        self._write()

    def _start(self) -> None:
        self._cpu -= time.thread_time()
        self._started = time.perf_counter()

    def _stop(self) -> None:
        self._seconds += time.perf_counter() - self._started
        self._cpu += time.thread_time()

    def _write(self) -> None:
        seconds = round(self._seconds, 9)
        cpu = min(round(self._cpu, 9), seconds) if self.has_own_thread else None  # a coroutine shares its thread
        self._phase._log.write(
            "time", phase=self._phase.name, threads=self._threads, number=self._number, seconds=seconds, cpu=cpu
        )


class _CheckedStep(Step):
    def __init__(self, phase: Phase, crafted: Crafted) -> None:
        self.input = crafted.record
        self._phase = phase
        self._crafted = crafted
        self._yields = False

    def __enter__(self) -> Step:
        self._outside = inside_tracer.set(True)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        inside_tracer.reset(self._outside)
        crafted, phase = self._crafted, self._phase
        dropped = error is not None or self.output is None or (self._yields and not self.output)
        found = self._differences(error)
        phase._log.write(
            "check", tracer=crafted.name, id=crafted.id, phase=phase.name, differences=found, dropped=dropped
        )
        if self._yields:
            self.output = [self._sealed(output) for output in self.output or ()]
        else:
            self.output = self._sealed(self.output)

    def each(self, outputs: Iterator[Any]) -> Iterator[Any]:
        self._yields = True
        with self:
            self.output = list(outputs)
        yield from self.output

    def _sealed(self, output: Any) -> Crafted | None:
        return None if output is None else dataclasses.replace(self._crafted, record=output)

    def _differences(self, error: BaseException | None) -> list[dict[str, str]]:
        name, crafted = self._phase.name, self._crafted
        wanted_error = crafted.errors.get(name)
        if error is not None:
            if any(kind.__name__ == wanted_error for kind in type(error).__mro__):
                return []
            return [difference("", "error", None, error) | {"expected": wanted_error or "no error"}]
        if wanted_error:
            return [difference("", "error", None, self.output) | {"expected": wanted_error}]
        return differences(crafted.outputs[name], self.output) if name in crafted.outputs else []
