"""`python -m scripts.save_fixture` keeps a workspace of this format for the tests of later versions.

Run it once, when MIGRATIONS gains a script. Never replace an earlier fixture.
"""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from analytics.compose.example import example_arguments, example_frame
from analytics.compose.registry import method_class, method_keys
from analytics.compose.run import Run, StepSpec
from analytics.storage.store import MIGRATIONS
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "workspace" / "saved"
OWNER = "fixture"


def fill(user: User) -> None:
    """Simulated data, a recipe, a model of every method, and an exercise's progress."""
    add = partial(user.datasets.add, name="simulated", make=partial(example_frame, 120))
    data = user.start(add).result.result()
    recipe = (StepSpec(step="impute"),)
    data = user.datasets.change(
        data.id, lambda saved: saved.but(source=saved.source.but(recipe=recipe))
    )
    for key in method_keys():
        options = next(example_arguments(method_class(key)))
        target, inputs = options.pop("target"), options.pop("inputs")
        run = Run(source=data.source, method=key, target=target, inputs=inputs, options=options)
        user.start(partial(user.board.fit, data_id=data.id, run=run)).result.result()
    written = {"solved": True, "attempts": 1, "answer": "The smaller.", "written": True}
    user.save_setting("practice", {"trees/choose": written | {"revealed": False}})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home), workers=1)
        fill(User(workspace, OWNER))
        workspace.store.save_setting("", "secret", "")
        workspace.store.query("VACUUM")
        workspace.close()
        shutil.rmtree(Path(home, "cache"))
        shutil.make_archive(str(FOLDER / f"version-{len(MIGRATIONS)}"), "zip", home)
