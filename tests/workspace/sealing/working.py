"""What the tests of cross-validation and sealing do as a user."""

from analytics.base.partition import Partition
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.run import Run
from analytics.jobs.jobs import Job


def job_of(user):
    return Job(user.owner, user.workspace.pool)


def add(user, frame=None, **partition):
    data = user.datasets.add(
        job_of(user), "example", (example_frame() if frame is None else frame).copy
    )
    return data.but(source=data.source.but(partition=Partition.parse(partition)))


def fit(user, data, method="cart", target="left", inputs=INPUTS, split=None, **options):
    inputs = inputs and tuple(inputs)
    run = Run(
        source=data.source,
        method=method,
        target=target,
        inputs=inputs,
        options=options,
        split=split,
    )
    return user.board.fit(job_of(user), data.id, run)


def catch_up(user, data):
    user.board.catch_up(job_of(user), {data.source.data})


def open_rows(user, data):
    user.board.seals.open(data.source.data)
    catch_up(user, data)


def by_name(entry):
    return {score.name: score for score in entry.scores}
