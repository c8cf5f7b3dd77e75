"""The process behind a dashboard run: `python -m advisor.dashboard.worker RUN recommend|solve`."""

import signal
import sys
from time import monotonic
from typing import Any

from advisor.core.errors import AdvisorError
from advisor.dashboard.runs import StoredRun

EVERY_SECONDS = 0.3


def work(run: StoredRun, job: str) -> None:
    from advisor.api.jobs import recommend, solve

    request, first, written = run.request, (0.0, 0), 0.0

    def progress(done: int, total: int) -> None:
        nonlocal first, written
        if (now := monotonic()) > written + EVERY_SECONDS:
            first, written = first if written else (now, done), now
            left = (total - done) * (now - first[0]) / (done - first[1]) if done > first[1] else None
            run.write("status", {"job": job, "done": done, "total": total, "seconds_left": left})

    shared: dict[str, Any] = {"seed": request.seed, "data": run.data, "workers": request.workers}
    shared |= {"store": run.journal, "progress": progress}
    if job == "recommend":
        recommend(request.problem(), request.budget, **shared)
    else:
        shared["watch"] = lambda result: run.write("front", {"figure": result.plot().to_json()})
        solve(request.problem(), request.budget, solver=request.solver, **shared)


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
