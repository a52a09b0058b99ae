"""A real Dask cluster of two worker processes, on loopback."""

from functools import partial
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

from analytics import InputError, fit
from analytics.compose.example import example_frame
from analytics.compose.run import Run
from analytics.jobs.budget import MemoryBudget, default_budget
from analytics.jobs.cluster import Cluster
from analytics.jobs.jobs import Job
from analytics.jobs.pool import Interrupted
from analytics.runtime.memory import MB
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from tests.jobs.slow import beginnings, held, hogging, until


def test_a_cluster_fits_reports_stops_and_survives_losing_a_worker(tmp_path):
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "local_directory": tmp_path,
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **settings) as dask:
        workspace = Workspace(tmp_path / "home", 1, Cluster(dask.scheduler_address))
        try:
            assert workspace.cluster.size == 2
            user = User(workspace, "teacher")
            data = user.datasets.add(Job("teacher", workspace.pool), "example", example_frame)
            copies = partial(tmp_path.glob, f"dask-*/*/{data.source.data}.parquet")

            def start(name, **more):
                gate = str(tmp_path / name)
                job = user.start(lambda job: job.call(held, gate, portable=True, **more))
                return job, gate, until(partial(beginnings, gate))[0]

            job, gate, (child, _) = start("cancelled")
            until(lambda: job.progress.text == "half way")
            job.cancel()
            until(lambda: not psutil.pid_exists(child))
            with pytest.raises(Interrupted, match="time limit"):
                start("slow", time_limit=0.5)[0].result.result(120)
            workspace.pool.budget = MemoryBudget(300 * MB)
            with pytest.raises(Interrupted, match="more memory than your allowance"):
                Job("student-a", workspace.pool).call(
                    hogging, str(tmp_path / "big"), 200, portable=True
                )
            workspace.pool.budget = MemoryBudget(default_budget())

            job, gate, (child, worker) = start("lost")
            assert psutil.Process(worker).ppid() == psutil.Process().pid != worker
            assert len(dask.scheduler.tasks) == 1  # Dask may run again any call that it still knows
            psutil.Process(worker).kill()
            until(lambda: len(beginnings(gate)) == 2)
            Path(gate).touch()
            assert job.result.result(120) == "done"

            run = Run(source=data.source, method="linear", target="spend", inputs=("age", "region"))
            entry = user.start(lambda job: user.board.fit(job, data.id, run)).result.result(120)
            here = fit(
                "linear", example_frame(), "spend", run.inputs, partition=data.source.partition
            )
            assert (
                user.board.report(entry.id)
                .tables["Coefficients"]
                .equals(here.tables["Coefficients"])
            )
            with pytest.raises(InputError, match="no field called “height”"):
                user.board.fit(Job("teacher", workspace.pool), data.id, run.but(inputs=("height",)))
            assert list(copies())
            user.datasets.remove(data.id)
            assert not list(copies())
            assert len(beginnings(tmp_path / "cancelled")) == 1
        finally:
            workspace.close()
