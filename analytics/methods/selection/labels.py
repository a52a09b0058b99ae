"""Keeps each coefficient's label true of the model that it ends up in.

`plan = basic (vs full)` is the difference that the plan makes with every other input held fixed.
Where aliasing or a product makes it something else, the label changes or the column gets a note.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from analytics.base.report import Notice
from analytics.methods.numerics.gram import Columns
from analytics.methods.selection.aliasing import Aliases
from analytics.methods.selection.search import Search
from analytics.methods.terms.contrasts import comparison_name
from analytics.methods.terms.effects import Effect, parents
from analytics.methods.terms.references import reference_notices
from analytics.methods.terms.terms import CodedInput, TermColumn, Terms
from analytics.words import listed, number

Weights = dict[int, float]  # of the dropped columns whose effects a coefficient takes on
MOST_IN_NOTICE = 4
UNCUT = 100  # names in a list that would be false if it were cut short


def final_terms(
    offered: Terms, columns: Columns, dropped: Columns, search: Search
) -> tuple[Terms, list[Notice]]:
    """The chosen `columns` under true labels, and what the user should know of them.

    `dropped` holds any columns that were found to be aliased before selection began.
    """
    terms, aliases = offered.keep(columns), Aliases.among(offered, columns, search)
    has_products = len(terms.columns[-1].parts) > 1  # they come last
    if aliases.exact or aliases.pooled or has_products:
        labels = Labels(offered, terms, aliases)
        terms = replace(
            terms, columns=tuple(map(labels.column, columns)), tied=aliases.tied_inputs(offered)
        )
    notices = []
    if dropped := sorted({*dropped, *aliases.exact}):
        names = listed(offered.names[place] for place in dropped)
        text = f"Dropped as constant, or as determined by other inputs (see Tolerance): {names}."
        notices.append(Notice(text=text, warning=True))
    if sentences := explanations(column for column in terms.columns if column.is_aliased):
        more = " Other terms are affected likewise." * (len(sentences) > MOST_IN_NOTICE)
        notices.append(Notice(text=" ".join(sentences[:MOST_IN_NOTICE]) + more))
    remarks = [
        own.remark for place, own in terms.rankings.items() if own.remark and place in terms.inputs
    ]
    return terms, notices + reference_notices(remarks)


class Labels:
    """Words for what each chosen column's coefficient estimates."""

    def __init__(self, offered: Terms, chosen: Terms, aliases: Aliases) -> None:
        self.offered, self.inputs, self.aliases = offered.columns, offered.cases.inputs, aliases
        self.references = {
            place: ranking.places[-1]
            for place, ranking in offered.rankings.items()
            if ranking.places
        }
        self.pooled: dict[Effect, list[TermColumn]] = defaultdict(list)
        for dropped in aliases.pooled:
            self.pooled[self.offered[dropped].effect].append(self.offered[dropped])
        products = [column for column in chosen.columns if len(column.parts) > 1]
        self.multiplied = {(part.input, part.category) for own in products for part in own.parts}
        self.partners: dict[Effect, set[int]] = defaultdict(set)  # what each is multiplied by
        for effect in chosen.effects:
            for parent in parents(effect):
                self.partners[parent] |= set(Counter(effect) - Counter(parent))

    def column(self, place: int) -> TermColumn:
        original, weights = self.offered[place], dict(self.aliases.weights.get(place, {}))
        column = self._renamed(original, weights)
        held = {other: self.references.get(other, 0) for other in self.partners[column.effect]}
        phrases = []
        if changes := self._changes(column, weights):
            held = {other: value for other, value in held.items() if other not in changes}
            phrases.append(self._changing(changes))
        elif (dummy := self._extension(original, self.aliases.weights.get(place, {}))) is not None:
            held |= dummy
        elif weights:
            phrases.append(self._mixture(weights))
        if column.category is None and (pooled := self.pooled[column.effect]):
            phrases.append(f"with {listed(f'[{sister.name}]' for sister in pooled)} taken as zero")
        note = ", ".join([*self._conditions(held), *phrases])
        return column._replace(note=note, is_aliased=bool(weights))

    def _renamed(self, column: TermColumn, weights: Weights) -> TermColumn:
        """An effect less that of a sister dummy compares the two; that one leaves `weights`."""
        for dropped, weight in weights.items():
            sister = self.offered[dropped]
            if weight == -1 and sister.effect == column.effect:
                pairs = zip(column.parts, sister.parts, strict=True)
                differing = [(own, other) for own, other in pairs if own.name != other.name]
                own, other = differing[0]
                if len(differing) == 1 and other.category is not None:
                    del weights[dropped]
                    return self._against(column, own, [other.category])
        if column.category is not None and (pooled := self.pooled[column.effect]):
            zeros = [
                self.references[column.effect[0]],
                *(sister.category or 0 for sister in pooled),
            ]
            return self._against(column, column.parts[0], zeros)
        return column

    def _against(self, column: TermColumn, dummy: CodedInput, categories: list[int]) -> TermColumn:
        assert dummy.category is not None
        variable = self.inputs[dummy.input]
        against = listed((variable.labels[category] for category in sorted(categories)), 4, "or")
        name = comparison_name(variable.name, variable.labels[dummy.category], against)
        parts = (part._replace(name=name) if part is dummy else part for part in column.parts)
        return column._replace(parts=tuple(parts))

    def _changes(self, column: TermColumn, weights: Weights) -> dict[int, tuple[int, int]]:
        """Each other input's category before and after, if that is all that the weights say."""
        ends: dict[tuple[int, float], int] = {}
        for dropped, weight in weights.items():
            place, category = self.offered[dropped].effect[0], self.offered[dropped].category
            if category is None or (place, category) in self.multiplied or (place, weight) in ends:
                return {}
            if abs(weight) != 1 or len(column.parts) > 1 or place in column.effect:
                return {}
            ends[place, weight] = category
        return {
            place: (
                ends.get((place, -1), self.references[place]),
                ends.get((place, 1), self.references[place]),
            )
            for place, _ in ends
        }

    def _extension(self, column: TermColumn, weights: Weights) -> dict[int, int] | None:
        """An effect plus that of its product with a dummy is its effect in that dummy's category."""
        if list(weights.values()) != [1]:
            return None
        product, names = self.offered[next(iter(weights))], [part.name for part in column.parts]
        extra = [part for part in product.parts if part.name not in names]
        if len(product.parts) == len(names) + 1 and len(extra) == 1:
            return None if extra[0].category is None else {extra[0].input: extra[0].category}
        return None

    def _conditions(self, held: dict[int, int]) -> list[str]:
        """A product vanishes at a reference or at zero, and under other contrasts on average."""
        fixed, averaged = [], []
        for place, value in sorted(held.items()):
            variable = self.inputs[place]
            if variable.is_category and (place, None) in self.multiplied:
                averaged.append(variable.name)
            else:
                fixed.append(f"{variable.name} = {variable.text(value)}")
        phrases = {"where": fixed, "on average over the categories of": averaged}
        return [f"{lead} {listed(names, UNCUT)}" for lead, names in phrases.items() if names]

    def _changing(self, changes: dict[int, tuple[int, int]]) -> str:
        fields = defaultdict(list)
        for place, (before, after) in changes.items():
            variable = self.inputs[place]
            fields[variable.labels[before], variable.labels[after]].append(variable.name)
        (first, ends), *others = (
            (listed(names, UNCUT), f"from “{before}” to “{after}”")
            for (before, after), names in fields.items()
        )
        return "; ".join([f"with {first} changing too, {ends}", *map(" ".join, others)])

    def _mixture(self, weights: Weights) -> str:
        effects = (
            f"{number(weight)} × [{self.offered[dropped].name}]"
            for dropped, weight in weights.items()
        )
        return f"with the effects of dropped terms added in, {listed(effects, 8)}"


def explanations(columns: Iterable[TermColumn]) -> list[str]:
    """The columns' notes as sentences. Columns with the same note share one."""
    names = defaultdict(list)
    for column in columns:
        if column.note:
            names[column.note].append(column.name)
    return [
        f"{listed(own, UNCUT)} {'are' if len(own) > 1 else 'is'} measured {note}."
        for note, own in names.items()
    ]
