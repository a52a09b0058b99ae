"""Says which data, model and rows a card shows.

An origin is worked out as its card is drawn, and travels with it. It is therefore true of the
figures on the screen, whatever has since been changed, opened or deleted, in any tab.
"""

from collections.abc import Sequence

from analytics.base.options import Options
from analytics.base.partition import PART_NAMES
from analytics.compose.naming import in_words, recipe_in_words
from analytics.compose.run import Run, Source
from analytics.storage.records import Entry
from analytics.words import count, listed
from analytics.workspace.my_report.items import CardOrigin
from analytics.workspace.user import User


def model_origin(user: User, entry: Entry, file_id: str | None = None) -> CardOrigin:
    """With `file_id`, the model was applied to that data set's rows."""
    method = entry.model_run.build().title
    name = f"“{entry.name}”" if method in entry.name else f"“{entry.name}” ({method})"
    origin = run_origin(user, entry.data_id, entry.run, name)
    if file_id is None:
        return origin
    return origin.but(rows=f"those of {_table(user, file_id)}")


def draft_origin(user: User, entry: Entry) -> CardOrigin:
    """For a tree or list that is being built by hand, on a fitted model's rows."""
    return run_origin(user, entry.data_id, entry.run, "a draft, built by hand")


def run_origin(user: User, data_id: str, run: Run, model: str = "") -> CardOrigin:
    target = f", with the target {run.target}" if run.target else ""
    data = f"{_table(user, data_id)}{target}{_recipe(run.source)}"
    return CardOrigin(data=data, model=model, rows=_parts(run))


def tuning_origin(user: User, data_id: str, run: Run) -> CardOrigin:
    origin = run_origin(user, data_id, run, run.build().title)
    if not run.build().uses_partition:
        return origin.but(rows="periods that are forecast from those before them")
    return origin.but(rows=f"the training rows, cross-validated ({run.partition})")


def data_origin(user: User, data_id: str, source: Source, scope: str = "prepared") -> CardOrigin:
    """For a look at the data, with no model. `scope` is a RowScope's choice of rows."""
    rows = "all"
    if scope == "training":
        rows = f"the training rows ({source.partition})"
    elif source.partition.has_test and user.board.seals.is_sealed(source.data):
        rows = f"all but the sealed test rows ({source.partition})"
    recipe = "" if scope == "raw" else _recipe(source)
    return CardOrigin(data=_table(user, data_id) + recipe, rows=rows)


def series_origin(user: User, data_id: str, run: Run) -> CardOrigin:
    """For a look at a time series, whose dates and span are those of a forecast's settings."""
    return run_origin(user, data_id, run).but(rows="the periods shown")


def compared_origins(
    user: User, entries: Sequence[Entry], alike: Sequence[Entry], rows: str | None
) -> list[CardOrigin]:
    """For a question on the board. The models that are `alike` were judged on `rows`.

    Those are a part, a data set's id, or by default the last part that the models all have.
    """
    file_id = rows if rows and rows not in PART_NAMES else None
    scored = [{part for score in entry.scores for part in score.values} for entry in alike]
    parts = [part for part in PART_NAMES if all(part in own for own in scored)]
    judged = rows if rows in parts else next(reversed(parts), None)

    def origin(entry: Entry) -> CardOrigin:
        own = model_origin(user, entry, file_id if entry in alike else None)
        if entry not in alike or file_id or not judged or not entry.run.build().uses_partition:
            return own
        return own.but(
            rows=f"judged on the {PART_NAMES[judged].lower()} rows ({entry.run.partition})"
        )

    return list(map(origin, entries))


def with_settings(origin: CardOrigin, question: Options) -> CardOrigin:
    """With a question's settings, such as the row that it traces or the cost of a call."""
    given = question.in_use(question.model_dump(mode="json"))
    chosen = {name: value for name, value in given.items() if value not in (None, "", [], {})}
    words = (f"{title.lower()} {text}" for title, text in in_words(question, chosen).items())
    return origin.but(settings="; ".join(words))


def _table(user: User, data_id: str) -> str:
    rows = user.datasets.stored_profile(data_id).rows
    return f"{user.datasets.get(data_id).name} ({count(rows, 'row')})"


def _recipe(source: Source) -> str:
    steps = recipe_in_words(source)
    return steps and f", after the recipe {steps}"


def _parts(run: Run) -> str:
    partition = run.partition
    if not run.build().uses_partition:
        held_out = run.options.get("holdout")
        if held_out == 0:
            return "every period, with none held out"
        latest = count(held_out, "period") if held_out else "periods"
        return f"every period, with the last {latest} held out to judge the method"
    if partition.mode == "all":
        return "all the rows, with none held out"
    has_validation = partition.mode != "field" and bool(partition.validation)
    parts = ["training", "validation" * has_validation, "test" * partition.has_test]
    if run.sealed:
        return f"{listed(filter(None, parts[:2]))} rows, with the test rows sealed ({partition})"
    named = "training and held-out" if partition.mode == "field" else listed(filter(None, parts))
    return f"{named} rows ({partition})"
