"""Writes the defaults that have changed since format version 2 into work that was saved before.

To change another default, add a line to `OLD_DEFAULTS` under the version that changes it. A new
version also needs `partial(name_changed_defaults, version)` in `MIGRATIONS`. A method's line also
reaches the ensembles and the automatic comparisons that fit it.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from analytics.base.report import Report
from analytics.compose.composite import Composite
from analytics.compose.registry import method_class
from analytics.compose.run import Run, Source, StepSpec
from analytics.storage.migrations import Query, save_setting
from analytics.storage.records import Entry, SavedData, leaderboard_rows

Json = dict[str, Any]


class OldDefault(NamedTuple):
    option: str
    value: Any
    methods: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    only_with: str = ""  # another option, without which this one does nothing


CLUSTERINGS = ("kmeans", "hierarchical")
REGRESSIONS = ("linear", "logistic")
HOMEWORK_SINCE = 5  # the version
OLD_DEFAULTS: dict[int, tuple[OldDefault, ...]] = {
    3: (
        OldDefault("every_row", False, methods=(*CLUSTERINGS, "anomaly")),
        OldDefault("naming", "numbers", methods=CLUSTERINGS, steps=CLUSTERINGS),
        OldDefault("grid_starts", False, methods=("smoothing",), only_with="form"),
    ),
    4: (
        OldDefault("correct", False, steps=("balance",)),
        OldDefault("penalised", False, methods=("auto",)),
        OldDefault("whole_labels", False, steps=("bin",)),
    ),
    6: (
        OldDefault("integer_sums", False, methods=("gradient_boosting",)),
        OldDefault("more_settings", False, methods=("auto",)),
        OldDefault("blend", False, methods=("auto",)),
        OldDefault("drop_hopeless", False, methods=("auto",)),
        OldDefault("max_rows", None, methods=("auto",)),
        OldDefault("combined", False, methods=("auto_forecast",)),
        OldDefault("intervals", "formula", methods=("auto_forecast", "smoothing", "arima")),
    ),
}


@dataclass(frozen=True)
class DefaultNamer:
    """Names the defaults that one version changed, wherever a method or a step may be held."""

    version: int
    new_keys: dict[str, str] = field(default_factory=dict)  # of steps, Sources and Runs, by old

    def dataset(self, data: SavedData) -> SavedData:
        source = Source.model_validate(self._source(data.source.model_dump(mode="json")))
        self.new_keys[data.source.key] = source.key
        return data.but(source=source)

    def entry(self, entry: Entry) -> Entry:
        def named(run: Run) -> Run:
            return Run.model_validate(self._run(run.model_dump(mode="json")))

        run = named(entry.run)
        self.new_keys[entry.run.unsealed.key] = run.unsealed.key  # as a submitted model is known
        return entry.but(run=run, winner=entry.winner and named(entry.winner))

    def report(self, report: Report) -> Report:
        """A leaderboard holds the Run of each of its rows."""
        report = report.model_copy(deep=True)
        for row in leaderboard_rows(report):
            if row.get("run"):
                row["run"] = self._run(row["run"])
        return report

    def lesson(self, saved: Json, shown: Run | None = None) -> Json:
        """A lesson's settings, which have a form for each method. `shown` is upgraded already."""
        in_use = filter(None, (saved.get("method"), shown and shown.method))
        stored: Json = {key: {} for key in in_use} | saved.get("options", {})
        forms = {key: self._options(key, form) for key, form in stored.items()}
        if self.version == 3 and forms.get("hierarchical", {}).get("linkage") == "ward":
            del forms["hierarchical"]["linkage"]  # automatic means that from this version on
        saved = saved | {"options": forms}
        if source := saved.get("source"):
            saved["source"] = self._source(source)
        if key := saved.get("source_key"):
            saved["source_key"] = self.new_keys.get(key, key)
        return saved

    def assignment(self, saved: Json) -> Json:
        """A class's assignment, with its pinned data and the pool that its variants come from."""
        saved = self._sheet(saved) | {"data": self._with_source(saved["data"])}
        if pool := saved.get("pool"):
            like = pool.get("like")
            saved["pool"] = self._with_source(pool) | {"like": like and self._run(like)}
        return saved

    def assignment_file(self, saved: Json) -> Json:
        return self._with_source(saved) | {"sheet": self._sheet(saved["sheet"])}

    def paper(self, saved: Json) -> Json:
        """A try at a goal has its model's key, so that the same model costs no second try."""
        for response in saved.get("responses", {}).values():
            for given in response.get("tries", ()):
                if given.get("run") in self.new_keys:
                    given["run"] = self.new_keys[given["run"]]
        return saved

    def drafts(self, saved: Json) -> Json:
        """Steps' forms that were typed but not applied. They go by the keys of their steps."""
        return {self.new_keys.get(key, key): self._with_model(form) for key, form in saved.items()}

    def step(self, saved: Json) -> Json:
        options = self._with_model(self._with_old(saved.get("options", {}), step=saved["step"]))
        before = StepSpec.model_validate(saved).but(on=True)
        if options == before.options:
            return saved
        self.new_keys[before.key] = before.but(options=options).key
        return saved | {"options": options}

    def _sheet(self, saved: Json) -> Json:
        questions = [
            question | {"run": self._run(question["run"])} if question.get("run") else question
            for question in saved.get("questions", ())
        ]
        return saved | {"questions": questions}

    def _with_model(self, options: Json) -> Json:
        """A step's options. Those of the step that adds predictions hold a Run."""
        run = options.get("run")
        return options | {"run": self._run(run)} if isinstance(run, dict) else options

    def _with_source(self, saved: Json) -> Json:
        source = saved.get("source")
        return saved | {"source": self._source(source)} if isinstance(source, dict) else saved

    def _source(self, saved: Json) -> Json:
        recipe = saved.get("recipe")
        return saved | {"recipe": list(map(self.step, recipe))} if recipe else saved

    def _run(self, saved: Json) -> Json:
        """A Run or a part of one: an ensemble's member, a leaderboard's row, or a step's model."""
        if options := self._options(saved.get("method", ""), saved.get("options", {})):
            saved = saved | {"options": options}
        return self._with_source(saved)

    def _options(self, method: str, options: Json) -> Json:
        options = self._with_old(options, method=method)
        if isinstance(members := options.get("members"), list):
            options["members"] = list(map(self._member, members))
        if method == "ensemble":
            return options | self._implied_options(options)
        return options | self._variants(options) if method == "auto" else options

    def _implied_options(self, ensemble: Json) -> Json:
        """For the methods that an ensemble fits beside the members that it lists."""
        given = ensemble.get("implied_options") or {}
        named = {
            key: options
            for key in _implied_methods(ensemble)
            if (options := self._with_old(given.get(key, {}), method=key))
        }
        return {"implied_options": given | named} if named else {}

    def _variants(self, auto: Json) -> Json:
        """Each method that a comparison tries has the old default as its only variant."""
        given = auto.get("variants") or {}
        named = {}
        for key in (key for old in OLD_DEFAULTS[self.version] for key in old.methods):
            if _is_compared(key, auto):
                grid = {
                    name: own
                    for name, own in given.get(key, {}).items()
                    if own not in (None, "", [])
                }
                old = self._with_old(grid, method=key)
                named[key] = {name: grid.get(name, [value]) for name, value in old.items()}
        return {"variants": given | named} if named else {}

    def _member(self, saved: Any) -> Any:
        if isinstance(saved, str) and saved.startswith("{"):  # as a form holds it
            return self._run(json.loads(saved))
        if isinstance(saved, str) and self._with_old({}, method=saved):
            return self._run({"method": saved})
        return self._run(saved) if isinstance(saved, dict) else saved

    def _with_old(self, options: Json, method: str = "", step: str = "") -> Json:
        return options | {
            old.option: options.get(old.option, old.value)
            for old in OLD_DEFAULTS[self.version]
            if (method in old.methods or step in old.steps)
            and (not old.only_with or options.get(old.only_with))
        }


def namers_since(version: int) -> list[DefaultNamer]:
    """For a file that was saved in this version of the format."""
    return [DefaultNamer(later) for later in OLD_DEFAULTS if later > version]


def _implied_methods(ensemble: Json) -> list[str]:
    """Which regression it takes depends on the target, so both are listed."""
    approach, second = ensemble.get("approach", "rule"), ensemble.get("second")
    if approach in ("bagging", "boosting"):
        return [ensemble.get("base") or "cart"]
    if approach == "errors":
        usual, seconds = [*REGRESSIONS], [second or "gradient_boosting"]
    else:
        usual, seconds = ["cart", *REGRESSIONS, "gradient_boosting"], []
    if approach == "stacking":
        seconds = [second] if second else [*REGRESSIONS]
    return seconds if ensemble.get("members") else usual + seconds


def _is_compared(key: str, auto: Json) -> bool:
    if chosen := auto.get("methods"):
        return key in chosen
    method = method_class(key)
    is_usual = method.auto_by_default and method.purpose == "predict"
    return key in (auto.get("variants") or {}) or (is_usual and not issubclass(method, Composite))


def name_changed_defaults(version: int, query: Query, home: Path) -> None:
    """The migration of the database. Handouts are data sets whose owner is a class."""
    namer = DefaultNamer(version)
    for id, text in query("SELECT id, record FROM datasets"):
        data = namer.dataset(SavedData.model_validate_json(text))
        query("UPDATE datasets SET record=? WHERE id=?", data.model_dump_json(), id)
    for id, text in query("SELECT id, record FROM challenges"):
        rules = json.loads(text)
        handout = namer.dataset(SavedData.model_validate(rules["handout"]))
        rules["handout"] = handout.model_dump(mode="json")
        query("UPDATE challenges SET record=? WHERE id=?", json.dumps(rules), id)
    for id, text in query("SELECT id, record FROM classes"):
        room = json.loads(text)
        if (news := room.get("announcement")) and news.get("settings"):
            news["settings"] = namer.lesson(news["settings"])
            query("UPDATE classes SET record=? WHERE id=?", json.dumps(room), id)
    _name_in_settings(query, namer, _name_in_entries(query, namer))
    if version > HOMEWORK_SINCE:
        for table, name in (("assignments", namer.assignment), ("papers", namer.paper)):
            for row, text in query(f"SELECT rowid, record FROM {table}"):
                record = json.dumps(name(json.loads(text)))
                query(f"UPDATE {table} SET record=? WHERE rowid=?", record, row)


def _name_in_entries(query: Query, namer: DefaultNamer) -> dict[str, Run]:
    runs = {}
    for id, owner, text in query("SELECT id, owner, record FROM entries"):
        entry = namer.entry(before := Entry.model_validate_json(text))
        runs[id] = entry.run
        query("UPDATE entries SET record=? WHERE id=?", entry.model_dump_json(), id)
        sql = "UPDATE OR IGNORE submissions SET run=? WHERE student_id=? AND run=?"
        query(sql, entry.run.unsealed.key, owner, before.run.unsealed.key)
        if entry.winner:
            [(saved,)] = query("SELECT report FROM results WHERE id=?", id)
            report = namer.report(Report.model_validate_json(saved))
            query("UPDATE results SET report=? WHERE id=?", report.model_dump_json(), id)
    return runs


def _name_in_settings(query: Query, namer: DefaultNamer, runs: dict[str, Run]) -> None:
    def settings(pattern: str) -> list[tuple[str, str, Any]]:
        rows = query("SELECT owner, name, value FROM settings WHERE name GLOB ?", pattern)
        return [(owner, name, json.loads(value)) for owner, name, value in rows]

    for owner, name, history in settings("undo:*") + settings("redo:*"):
        save_setting(query, owner, name, [list(map(namer.step, steps)) for steps in history])
    for owner, name, lesson in settings("build:*"):
        save_setting(query, owner, name, namer.lesson(lesson, runs.get(lesson.get("entry"))))
    for owner, name, drafts in settings("drafts:*"):
        save_setting(query, owner, name, namer.drafts(drafts))
