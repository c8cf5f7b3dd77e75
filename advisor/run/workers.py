"""Who makes the calls: this process, threads, other processes, or the user's own executor."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

lazy import cloudpickle
lazy from loky.backend import get_context  # unlike spawn, it does not run the user's script again
lazy from pebble import ProcessPool

from advisor.core.calls import Caller, Outcome, describe
from advisor.core.command import CommandCaller, end_commands
from advisor.core.errors import AdvisorError
from advisor.core.points import Array
from advisor.run.course import whole
from advisor.run.ledger import Batch, Calls, Ledger

T = TypeVar("T")
Submit = Callable[[Array, Path | None], Future[Outcome]]
CRASHES = ("ProcessExpired", "KilledWorker")  # pebble's and Dask's word for a worker that died on this call


class Workers(ExitStack):
    """`given` is a number, a `concurrent.futures` executor, or a Dask client or scheduler address."""

    def __init__(self, given: Any) -> None:
        super().__init__()
        self._executor: Executor | None = None
        self._submit: Submit | None = None
        if isinstance(given, str):
            given = self.enter_context(dask_client(given))
        if hasattr(given, "get_executor"):
            self._executor, self.count = (
                given.get_executor(pure=False),
                max(sum(given.nthreads().values()), 1),
            )
        elif isinstance(given, Executor):
            self._executor, self.count = given, getattr(given, "_max_workers", None) or os.cpu_count() or 1
        else:
            self.count = whole(given, "workers", 1)

    def drive(self, steps: Calls[T], ledger: Ledger) -> T:
        """Evaluate each batch that `steps` yields, and give what it returns."""
        caller = ledger.record.problem.caller
        alone = self.count == 1 and self._executor is None
        folders = ledger.keeper.calls if isinstance(caller, CommandCaller) else None
        while True:
            try:
                batch = next(steps)
            except StopIteration as end:
                return end.value
            calls = _calls(batch, ledger, folders, self.count)
            if alone:
                for row, designs, folder in calls:
                    ledger.receive(row, caller(designs, folder))
            else:
                submit = self._submit = self._submit or self._open(caller, folders)
                _collect(
                    {submit(designs, folder): (row, len(designs)) for row, designs, folder in calls}, ledger
                )

    def _open(self, caller: Caller, folders: Path | None) -> Submit:
        executor = self._executor
        if folders is not None and executor is None:  # each thread only waits for its own process
            executor = self.enter_context(ThreadPoolExecutor(self.count))
        if isinstance(executor, ThreadPoolExecutor):
            if folders is not None:
                self.callback(end_commands, folders)
            return lambda designs, folder: executor.submit(caller, designs, folder)
        if executor is not None:
            packed = _packed(caller)
            return lambda designs, folder: executor.submit(_call, packed, designs, folder)

        arguments = [_packed(caller), os.getpid()]
        pool = ProcessPool(self.count, initializer=_install, initargs=arguments, context=get_context("loky"))
        self.callback(pool.join)
        self.callback(pool.stop)
        return lambda designs, folder: pool.schedule(_call, args=[None, designs, folder])


def _calls(
    batch: Batch, ledger: Ledger, folders: Path | None, workers: int
) -> Iterator[tuple[int, Array, Path | None]]:
    size = (
        -(-len(batch.designs) // workers)
        if ledger.together and len(batch.waiting) == len(batch.designs)
        else 1
    )
    for row in batch.waiting[::size]:
        start = row - batch.first
        yield row, batch.designs[start : start + size], folders and folders / f"{row - ledger.given + 1:05d}"


def _collect(futures: dict[Future[Outcome], tuple[int, int]], ledger: Ledger) -> None:
    try:
        for future in as_completed(list(futures)):
            row, count = futures[future]
            outcome = _outcome(future, count)
            del futures[future]
            ledger.receive(row, outcome)
    finally:
        finished = [future for future in futures if future.done()]
        for future in futures:
            future.cancel()
        for future in finished:
            if not future.cancelled() and future.exception() is None:
                ledger.receive(futures[future][0], future.result())


def _outcome(future: Future[Outcome], count: int) -> Outcome:
    error = future.exception()
    if error is None or isinstance(error, AdvisorError | KeyboardInterrupt):
        return future.result()
    if type(error).__name__ in CRASHES:
        return Outcome.failed(count, f"the worker crashed ({describe(error)})")
    raise AdvisorError(f"The workers cannot run the function: {describe(error)}.") from error


def _packed(caller: Caller) -> bytes:
    try:
        return cloudpickle.dumps(caller)
    except Exception as error:
        raise AdvisorError(
            f"The function cannot be sent to another process ({describe(error)}); give a ThreadPoolExecutor "
            "as workers instead."
        ) from None


def dask_client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, set_as_default=False)
    except ImportError:
        raise AdvisorError('A cluster needs Dask: pip install ".[cluster]".') from None
    except (OSError, ValueError) as error:
        raise AdvisorError(
            f"workers={address!r} is no number and no running Dask scheduler: {error}."
        ) from None


# What follows runs in a worker process.

_installed = b""


def _install(packed: bytes, parent: int) -> None:
    global _installed
    _installed = packed
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=[parent], daemon=True).start()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Caller:
    return cloudpickle.loads(packed)


def _call(packed: bytes | None, designs: Array, folder: Path | None) -> Outcome:
    return _unpacked(packed or _installed)(designs, folder)
