"""The process behind a dashboard run: `python -m advisor.dashboard.worker RUN recommend|solve`."""

import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from time import monotonic
from typing import Any

from advisor.core.errors import AdvisorError
from advisor.dashboard.runs import StoredRun
lazy from advisor.api.jobs import recommend, solve

EVERY_SECONDS = 0.3


@contextmanager
def reporting(run: StoredRun, job: str) -> Iterator[Callable[[int, int], None]]:
    """Gives the function that takes progress. A thread writes it, so the page is right during a long call."""
    ended, reports = Event(), list[tuple[float, int, int]]()

    def progress(done: int, total: int) -> None:
        reports[1:] = [(monotonic(), done, total)]

    def write() -> None:
        while not ended.wait(EVERY_SECONDS):
            if reports:
                (start, first, _), (now, done, total) = reports[0], reports[-1]
                left = (total - done) * (now - start) / (done - first) if done > first else None
                run.write("status", {"job": job, "done": done, "total": total, "seconds_left": left})

    with ThreadPoolExecutor(1) as thread:
        thread.submit(write)
        try:
            yield progress
        finally:
            ended.set()


def work(run: StoredRun, job: str) -> None:
    def draw(result: Any) -> None:
        run.write("front", {"figure": result.plot().to_json()})

    request = run.request
    with reporting(run, job) as progress:
        shared: dict[str, Any] = {"seed": request.seed, "data": run.data, "workers": request.workers}
        shared |= {"store": run.journal, "progress": progress}
        if job == "recommend":
            draw(recommend(request.problem(), request.budget, **shared).probe)
        else:
            solve(request.problem(), request.budget, solver=request.solver, watch=draw, **shared)


def main(name: str, job: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run, ending = StoredRun(name), {"ended": "done"}
    try:
        work(run, job)
    except KeyboardInterrupt:
        ending = {"ended": "stopped"}
    except AdvisorError as error:
        ending = {"ended": "error", "error": str(error)}
    run.write("status", {"job": job, **ending})


if __name__ == "__main__":
    main(*sys.argv[1:])
