"""Building a decision list by hand: find segments, choose among them, edit, and compare."""

from collections.abc import Sequence
from typing import Any, Self

from analytics.base.model import Model
from analytics.base.report import Block, View
from analytics.base.variable import Variable
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.rules.decision_list import DecisionList, Profit
from analytics.methods.rules.model import ListModel
from analytics.methods.rules.search import Search
from analytics.methods.rules.segments import Segment, Term
from analytics.methods.trees.bench import Draft, Event
from analytics.methods.trees.conditions import rule_of
from analytics.methods.trees.hand import field_place
from analytics.methods.typed import as_typed, read_value

Segments = tuple[Segment, ...]
LEAST_ALTERNATIVES, MOST_SNAPSHOTS = 3, 6


class ListDraft(Draft):
    """Find segments a few at a time, choose among alternatives, and edit them to suit the business."""

    title = "Build the list by hand"
    starts = {"start": "Start from an empty list", "copy": "Start from the fitted list"}

    parts: Segments = ()
    past: tuple[Segments, ...] = ()
    alternatives: tuple[Segments, ...] = ()  # each would be added below the list
    snapshots: dict[int, Segments] = {}
    editing: int | None = None  # a segment's place; one past the end for a new one
    terms: tuple[Term, ...] = ()  # of the segment being edited
    profit: Profit = Profit()

    def options(self) -> dict[str, Any]:
        return {"segments": [it.changed() for it in self.parts]}

    def after(self, event: Event, model: Model, method: DecisionList) -> Self:
        draft = self._arranged(event, model, method) or self._edited(event, model.inputs)
        if draft.parts != self.parts:
            return draft.but(alternatives=(), editing=None)
        return draft

    def _arranged(self, event: Event, model: Model, method: DecisionList) -> Self | None:
        parts = list(self.parts)
        match event.action:
            case "start":
                parts = []
            case "copy":
                parts = list(method.fit(model.training).segments)
            case "load":
                parts += self.alternatives[event.place_in(self.alternatives)]
            case "restore":
                parts = list(list(self.snapshots.values())[event.place_in(list(self.snapshots))])
            case "up" | "down":
                at = event.place_in(parts)
                parts.insert(max(at - 1, 0) if event.action == "up" else at + 1, parts.pop(at))
            case "exclude":
                at = event.place_in(parts)
                parts[at] = parts[at].but(excluded=not parts[at].excluded)
            case "delete":
                del parts[event.place_in(parts)]
            case "undo":
                return self.undone()
            case "find":
                return self._found(event, model, method)
            case "snapshot":
                if len(self.snapshots) == MOST_SNAPSHOTS:
                    raise InputError(f"There is room for {MOST_SNAPSHOTS} snapshots. Delete one.")
                return self.but(
                    snapshots=self.snapshots | {max(self.snapshots, default=0) + 1: self.parts}
                )
            case "forget":
                gone = list(self.snapshots)[event.place_in(list(self.snapshots))]
                return self.but(
                    snapshots={at: it for at, it in self.snapshots.items() if at != gone}
                )
            case "profit":
                return self.but(
                    profit=Profit.parse({it: event.value(it) for it in ("value", "cost")})
                )
            case _:
                return None
        return self.holding(parts)

    def _found(self, event: Event, model: Model, method: DecisionList) -> Self:
        more = DecisionList.parse({"max_segments": event.value("more")}).max_segments
        start = [it.coded(model.inputs) for it in self.parts]
        width = max(method.list_width, LEAST_ALTERNATIVES)
        if not (found := Search(model.training, method).lists(start, more, width)):
            raise InputError(
                "No segment of the remainder is large enough and clearly different. Add one "
                "yourself, or fit again with a smaller segment size or a lower confidence level."
            )
        return self.but(alternatives=tuple(tuple(map(Segment.of, rules)) for rules in found))

    def _edited(self, event: Event, inputs: Sequence[Variable]) -> Self:
        match event.action:
            case "new":
                return self.but(editing=len(self.parts), terms=())
            case "edit":
                return self.but(
                    editing=event.on, terms=self.parts[event.place_in(self.parts)].terms
                )
            case "cancel":
                return self.but(editing=None)
            case "drop":
                return self.but(
                    terms=self._typed(event, inputs, leaving=event.place_in(self.terms))
                )
            case "add":
                variable = inputs[field_place(event.values.get("field", [""])[0], inputs)]
                every = tuple(map(code_text, variable.categories))
                return self.but(
                    terms=(*self._typed(event, inputs), Term(field=variable.name, categories=every))
                )
            case "save" if self.editing is not None:
                if not (terms := self._typed(event, inputs)):
                    raise InputError("A segment needs a condition. Choose a field, and add one.")
                at, parts = self.editing, list(self.parts)
                parts[at : at + 1] = [
                    Segment(terms=terms, excluded=at < len(parts) and parts[at].excluded)
                ]
                parts[at].coded(inputs)
                return self.holding(parts).but(editing=None)
        return self

    def _typed(
        self, event: Event, inputs: Sequence[Variable], leaving: int | None = None
    ) -> tuple[Term, ...]:
        def bound(name: str, side: str, field: str) -> float | None:
            variable, text = inputs[field_place(field, inputs)], event.value(name)
            return read_value(variable, text, f"The {side} bound of {field}") if text else None

        return tuple(
            Term.parse(
                {
                    "field": term.field,
                    "above": bound(f"above{at}", "lower", term.field),
                    "up_to": bound(f"up_to{at}", "upper", term.field),
                    "categories": event.values.get(f"categories{at}", ()),
                    "missing": f"missing{at}" in event.values,
                }
            )
            for at, term in enumerate(self.terms)
            if at != leaving
        )

    def show(self, model: Model, method: DecisionList) -> list[Block]:
        def fitted(segments: Segments) -> ListModel:
            listing = ListModel(model.training, segments, method)
            listing.test = model.test
            return listing

        working = fitted(self.parts)
        snapshots = {f"Snapshot {at}": fitted(it) for at, it in self.snapshots.items()}
        alternatives = {
            f"Alternative {at}": fitted(self.parts + it)
            for at, it in enumerate(self.alternatives, 1)
        }
        tools = {
            "undo": bool(self.past),
            "more": max(1, method.max_segments - len(self.parts)),
            "editor": None if self.editing is None else self._editor(model.inputs),
            "alternatives": [
                _summary(name, it, len(self.parts)) for name, it in alternatives.items()
            ],
            "snapshots": [_summary(name, it, 0) for name, it in snapshots.items()],
        }
        compared = {"Working list": working} | snapshots | alternatives
        charts = [
            working.gains_chart(
                f"Gains, {part} rows",
                [
                    line
                    for at, (name, it) in reversed(list(enumerate(compared.items())))
                    for line in it.gains(rows, name, at)
                ],
            )
            for part, rows in working.parts.items()
        ]
        return [
            working.picture(editable=True),
            View(kind="list_tools", title="", data=tools),
            *charts,
            View(kind="profit_form", title="", data=dict(self.profit)),
            *working.profit(self.profit.value, self.profit.cost),
        ]

    def _editor(self, inputs: Sequence[Variable]) -> dict[str, Any]:
        def shown(term: Term) -> dict[str, Any]:
            variable = inputs[field_place(term.field, inputs)]
            bounds = {"above": term.above, "up_to": term.up_to}
            texts = {side: as_typed(variable, it) for side, it in bounds.items() if it is not None}
            choices = list(zip(map(code_text, variable.categories), variable.labels, strict=True))
            return dict(term) | texts | {"choices": choices}

        fields = [variable.name for variable in inputs]
        return {"place": self.editing, "terms": list(map(shown, self.terms)), "fields": fields}


def _summary(name: str, listing: ListModel, first: int) -> dict[str, Any]:
    """A list's rules from `first` on, and the measures of all its selected segments together."""
    cover, hits = (it[listing.selected].sum() for it in listing.measures(listing.training))
    return {
        "name": name,
        "rules": list(map(rule_of, listing.rules[first:])),
        "cover": cover,
        "hits": hits,
    }
