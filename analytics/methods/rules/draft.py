"""Building a decision list by hand: find segments, choose among them, edit, and compare."""

from typing import Any, Self

from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Block, Notice, View
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.interactive import Action, Draft, Typed
from analytics.methods.partitioning.by_hand import field_index
from analytics.methods.partitioning.conditions import rule_of
from analytics.methods.rules.decision_list import DecisionList, SegmentProfit
from analytics.methods.rules.model import ListModel
from analytics.methods.rules.search import BeamSearch
from analytics.methods.rules.segments import Segment, Term, form_of, typed_terms
from analytics.numerals import AMOUNT, read_number, read_whole
from analytics.words import count, listed

Segments = tuple[Segment, ...]
MIN_ALTERNATIVES, MAX_SNAPSHOTS, MAX_FOUND = 3, 6, 50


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
    profit: SegmentProfit = SegmentProfit()

    def options(self) -> dict[str, Any]:
        return {"segments": [segment.changed() for segment in self.parts]}

    @property
    def in_hand(self) -> tuple[Any, ...]:
        return self.parts, self.editing, self.terms

    def usable(self, model: Model, method: DecisionList) -> Self:
        return self.but(parts=_usable(self.parts, model))

    def after(self, event: Action, model: Model, method: DecisionList) -> Self:
        draft = self._arranged(event, model, method) or self._edited(event, model.training)
        if draft.parts != self.parts:
            return draft.but(alternatives=(), editing=None)
        return draft

    def _arranged(self, event: Action, model: Model, method: DecisionList) -> Self | None:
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
                i = event.place_in(parts)
                parts.insert(max(i - 1, 0) if event.action == "up" else i + 1, parts.pop(i))
            case "exclude":
                i = event.place_in(parts)
                parts[i] = parts[i].but(excluded=not parts[i].excluded)
            case "delete":
                del parts[event.place_in(parts)]
            case "undo":
                return self.undone()
            case "find":
                return self._found(event, model, method)
            case "snapshot":
                if len(self.snapshots) == MAX_SNAPSHOTS:
                    raise InputError(f"There is room for {MAX_SNAPSHOTS} snapshots. Delete one.")
                return self.but(
                    snapshots=self.snapshots | {max(self.snapshots, default=0) + 1: self.parts}
                )
            case "forget":
                gone = list(self.snapshots)[event.place_in(list(self.snapshots))]
                return self.but(
                    snapshots={n: kept for n, kept in self.snapshots.items() if n != gone}
                )
            case "profit":
                amounts = {
                    name: read_number(event.value(name), str(declared.title), AMOUNT)
                    for name, declared in SegmentProfit.model_fields.items()
                }
                return self.but(profit=SegmentProfit.parse(amounts))
            case _:
                return None
        return self.holding(parts)

    def _found(self, event: Action, model: Model, method: DecisionList) -> Self:
        more = read_whole(event.value("more"), "The number of segments to find", 1, MAX_FOUND)
        start = [segment.coded(model.inputs) for segment in _usable(self.parts, model)]
        width = max(method.list_width, MIN_ALTERNATIVES)
        if not (found := BeamSearch(model.training, method).lists(start, more, width)):
            raise InputError(
                "No segment of the remainder is large enough and clearly different. Add one "
                "yourself, or fit again with a smaller segment size or a lower confidence level."
            )
        return self.but(alternatives=tuple(tuple(map(Segment.of, rules)) for rules in found))

    def _edited(self, event: Action, cases: Cases) -> Self:
        inputs = cases.inputs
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
                    terms=typed_terms(event, self.terms, cases, leaving=event.place_in(self.terms))
                )
            case "add":
                variable = inputs[field_index(event.values.get("field", [""])[0], inputs)]
                every = tuple(map(code_text, variable.categories))
                added = Term(field=variable.name, categories=every)
                return self.but(terms=(*typed_terms(event, self.terms, cases), added))
            case "save" if self.editing is not None:
                if not (terms := typed_terms(event, self.terms, cases)):
                    raise InputError("A segment needs a condition. Choose a field, and add one.")
                i, parts = self.editing, list(self.parts)
                parts[i : i + 1] = [
                    Segment(terms=terms, excluded=i < len(parts) and parts[i].excluded)
                ]
                parts[i].coded(inputs)
                return self.holding(parts).but(editing=None)
        return self

    def show(self, model: Model, method: DecisionList, typed: Typed) -> list[Block]:
        def fitted(segments: Segments) -> ListModel:
            listing = ListModel(model.training, _usable(segments, model), method.confidence)
            listing.test = model.test
            return listing

        working = fitted(self.parts)
        snapshots = {f"Snapshot {i}": fitted(segments) for i, segments in self.snapshots.items()}
        alternatives = {
            f"Alternative {i}": fitted(self.parts + more)
            for i, more in enumerate(self.alternatives, 1)
        }
        tools = {
            "undo": bool(self.past),
            "more": max(1, method.max_segments - len(working.rules)),
            "editor": None if self.editing is None else self._editor(self.editing, model),
            "typed": typed,
            "alternatives": [
                _summary(*named, len(working.rules)) for named in alternatives.items()
            ],
            "snapshots": [_summary(*named, 0) for named in snapshots.items()],
        }
        compared = {"Working list": working} | snapshots | alternatives
        charts = [
            working.gains_chart(
                f"Gains, {part} rows",
                [
                    line
                    for i, (name, listing) in reversed(list(enumerate(compared.items())))
                    for line in listing.gains(rows, name, i)
                ],
            )
            for part, rows in working.parts.items()
        ]
        aside = [
            (place, listed(dict.fromkeys(term.field for term in segment.terms), 10), reason)
            for place, segment in enumerate(self.parts)
            if (reason := segment.obstacle(model.inputs))
        ]
        return [
            *self._set_aside(model),
            working.picture(editable=True, aside=aside),
            View(kind="list_tools", title="", data=tools),
            *charts,
            View(kind="profit_form", title="", data=dict(self.profit) | {"typed": typed}),
            *working.profit(self.profit.value, self.profit.cost),
        ]

    def _set_aside(self, model: Model) -> list[Block]:
        """Says why some segments, of the list or of those beside it, are not counted."""
        lists = (self.parts, *self.snapshots.values(), *self.alternatives)
        segments = dict.fromkeys(segment for listing in lists for segment in listing)
        reasons = list(filter(None, (segment.obstacle(model.inputs) for segment in segments)))
        if not reasons:
            return []
        text = (
            f"With these settings, {count(len(reasons), 'segment')} of your draft cannot be used: "
            f"{listed(dict.fromkeys(reasons), 4)}. What is set aside is kept, and returns with "
            "settings that allow it."
        )
        return [Notice(text=text)]

    def _editor(self, place: int, model: Model) -> dict[str, Any]:
        is_aside = place < len(self.parts) and self.parts[place].obstacle(model.inputs)
        number = len(_usable(self.parts[:place], model)) + 1
        return {
            "title": "A segment set aside" if is_aside else f"Segment {number}",
            "terms": form_of(self.terms, model.training),
            "fields": model.training.names,
        }


def _usable(segments: Segments, model: Model) -> Segments:
    return tuple(segment for segment in segments if not segment.obstacle(model.inputs))


def _summary(name: str, listing: ListModel, first: int) -> dict[str, Any]:
    """A list's rules from `first` on, and the measures of all its selected segments together."""
    cover, hits = (sums[listing.selected].sum() for sums in listing.measures(listing.training))
    return {
        "name": name,
        "rules": list(map(rule_of, listing.rules[first:])),
        "cover": cover,
        "hits": hits,
    }
