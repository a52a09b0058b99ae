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
MAX_SENTENCES = 4
UNCUT = 100  # names in a list that would be false if it were cut short


def label_terms(
    offered: Terms, columns: Columns, dropped: Columns, search: Search
) -> tuple[Terms, list[Notice]]:
    """The chosen `columns` under true labels, and what the user should know of them.

    `dropped` holds any columns that were found to be aliased before selection began.
    """
    terms = replace(offered, columns=tuple(offered.columns[k] for k in columns))
    aliases = Aliases.among(offered, columns, search)
    has_products = len(terms.columns[-1].parts) > 1  # they come last
    if aliases.exact or aliases.pooled or has_products:
        labelled = map(Labels(offered, terms, aliases).column, columns)
        terms = replace(terms, columns=tuple(labelled), tied=aliases.tied_inputs(offered))
    notices = []
    if dropped := sorted({*dropped, *aliases.exact}):
        names = listed(offered.names[index] for index in dropped)
        text = f"Dropped as constant, or as determined by other inputs (see Tolerance): {names}."
        notices.append(Notice(text=text, warning=True))
    if sentences := note_sentences(column for column in terms.columns if column.is_aliased):
        more = " Other terms are affected likewise." * (len(sentences) > MAX_SENTENCES)
        notices.append(Notice(text=" ".join(sentences[:MAX_SENTENCES]) + more))
    remarks = [terms.rankings[index].remark for index in terms.inputs if index in terms.rankings]
    return terms, notices + reference_notices(list(filter(None, remarks)))


class Labels:
    """Words for what each chosen column's coefficient estimates."""

    def __init__(self, offered: Terms, chosen: Terms, aliases: Aliases) -> None:
        self.offered, self.inputs, self.aliases = offered.columns, offered.cases.inputs, aliases
        self.references = {
            index: order.categories[-1]
            for index, order in offered.rankings.items()
            if order.categories
        }
        self.pooled: dict[Effect, list[TermColumn]] = defaultdict(list)
        for dropped in aliases.pooled:
            self.pooled[self.offered[dropped].effect].append(self.offered[dropped])
        products = [column for column in chosen.columns if len(column.parts) > 1]
        self.multiplied = {(part.input, part.category) for term in products for part in term.parts}
        self.partners: dict[Effect, set[int]] = defaultdict(set)  # what each is multiplied by
        for effect in chosen.effects:
            for parent in parents(effect):
                self.partners[parent] |= set(Counter(effect) - Counter(parent))

    def column(self, index: int) -> TermColumn:
        """An offered column, with the name and note that are true of it in the chosen model."""
        original, all_weights = self.offered[index], self.aliases.weights.get(index, {})
        weights = dict(all_weights)
        column = self._rename(original, weights)
        held = {other: self.references.get(other, 0) for other in self.partners[column.effect]}
        phrases = []
        if changes := self._joint_changes(column, weights):
            held = {other: value for other, value in held.items() if other not in changes}
            phrases.append(self._changes_phrase(changes))
        elif dummy := self._added_dummy(original, all_weights):
            held |= dummy
        elif weights:
            phrases.append(self._mixture_phrase(weights))
        if column.category is None and (pooled := self.pooled[column.effect]):
            phrases.append(f"with {listed(f'[{sister.name}]' for sister in pooled)} taken as zero")
        note = ", ".join([*self._held_phrases(held), *phrases])
        return column._replace(note=note, is_aliased=bool(weights))

    def _rename(self, column: TermColumn, weights: Weights) -> TermColumn:
        """Name the categories that a dummy is really compared with.

        A weight of -1 on a sister dummy makes that one the reference, and is taken out of `weights`.
        """
        for dropped, weight in weights.items():
            sister = self.offered[dropped]
            if weight == -1 and sister.effect == column.effect:
                pairs = zip(column.parts, sister.parts, strict=True)
                differing = [(own, other) for own, other in pairs if own.name != other.name]
                own, other = differing[0]
                if len(differing) == 1 and other.category is not None:
                    del weights[dropped]
                    return self._compare_with(column, own, [other.category])
        if column.category is not None and (pooled := self.pooled[column.effect]):
            zeros = [self.references[column.effect[0]], *(other.category or 0 for other in pooled)]
            return self._compare_with(column, column.parts[0], zeros)
        return column

    def _compare_with(
        self, column: TermColumn, dummy: CodedInput, categories: list[int]
    ) -> TermColumn:
        assert dummy.category is not None
        variable = self.inputs[dummy.input]
        against = listed((variable.labels[category] for category in sorted(categories)), 4, "or")
        name = comparison_name(variable.name, variable.labels[dummy.category], against)
        parts = (part._replace(name=name) if part is dummy else part for part in column.parts)
        return column._replace(parts=tuple(parts))

    def _joint_changes(self, column: TermColumn, weights: Weights) -> dict[int, tuple[int, int]]:
        """Each other input's category before and after, if that is all that the weights say."""
        ends: dict[tuple[int, float], int] = {}
        for dropped, weight in weights.items():
            index, category = self.offered[dropped].effect[0], self.offered[dropped].category
            if category is None or (index, category) in self.multiplied or (index, weight) in ends:
                return {}
            if abs(weight) != 1 or len(column.parts) > 1 or index in column.effect:
                return {}
            ends[index, weight] = category
        references = self.references
        return {
            i: (ends.get((i, -1), references[i]), ends.get((i, 1), references[i])) for i, _ in ends
        }

    def _added_dummy(self, column: TermColumn, weights: Weights) -> dict[int, int]:
        """The dummy's input and category, if the weights only add the column's product with it."""
        if list(weights.values()) != [1]:
            return {}
        product, names = self.offered[next(iter(weights))], [part.name for part in column.parts]
        extra = [part for part in product.parts if part.name not in names]
        if len(product.parts) != len(names) + 1 or len(extra) != 1 or extra[0].category is None:
            return {}
        return {extra[0].input: extra[0].category}

    def _held_phrases(self, held: dict[int, int]) -> list[str]:
        """Say where products vanish: at a reference or zero, or under other contrasts on average."""
        fixed, averaged = [], []
        for index, value in sorted(held.items()):
            variable = self.inputs[index]
            if variable.is_category and (index, None) in self.multiplied:
                averaged.append(variable.name)
            else:
                fixed.append(f"{variable.name} = {variable.text(value)}")
        phrases = {"where": fixed, "on average over the categories of": averaged}
        return [f"{lead} {listed(names, UNCUT)}" for lead, names in phrases.items() if names]

    def _changes_phrase(self, changes: dict[int, tuple[int, int]]) -> str:
        fields = defaultdict(list)
        for index, (before, after) in changes.items():
            variable = self.inputs[index]
            fields[variable.labels[before], variable.labels[after]].append(variable.name)
        (first, ends), *others = (
            (listed(names, UNCUT), f"from “{before}” to “{after}”")
            for (before, after), names in fields.items()
        )
        return "; ".join([f"with {first} changing too, {ends}", *map(" ".join, others)])

    def _mixture_phrase(self, weights: Weights) -> str:
        effects = (f"{number(weight)} × [{self.offered[k].name}]" for k, weight in weights.items())
        return f"with the effects of dropped terms added in, {listed(effects, 8)}"


def note_sentences(columns: Iterable[TermColumn]) -> list[str]:
    """The columns' notes as sentences. Columns with the same note share one."""
    names = defaultdict(list)
    for column in columns:
        if column.note:
            names[column.note].append(column.name)
    return [
        f"{listed(group, UNCUT)} {'are' if len(group) > 1 else 'is'} measured {note}."
        for note, group in names.items()
    ]
