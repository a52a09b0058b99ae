"""The step that turns free text into a field for each of its commonest words."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.base.report import Block, Report
from analytics.base.step import Learned, Step, StepRows
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.dataset.inference import FREE_TEXT
from analytics.errors import InputError
from analytics.prepare.columns import (
    CATEGORIES,
    PREPARED,
    chosen_fields,
    fields_option,
    is_usable_once_prepared,
    unused_name,
)
from analytics.prepare.counterparts.statistics import (
    weights_code,
)
from analytics.prepare.counterparts.values import (
    texts_code,
)
from analytics.prepare.learned import LearnedStep
from analytics.prepare.text.counting import (
    Tokeniser,
    WordCounts,
    english_stop_words,
    vectoriser_code,
)
from analytics.prepare.text.marking import marking_blocks, vocabulary_table
from analytics.pycode import Script
from analytics.words import count

MAX_CELLS = 50_000_000  # training rows times words
Weighting = Literal["counts", "presence", "tfidf"]


class Words(Step):
    """Turns free text, such as comments, into a field for each of its commonest words."""

    key = "words"
    title = "Words from text"
    group = "Transform"
    example = {"fields": ["region"]}

    fields: tuple[str, ...] = fields_option(
        "The fields that hold text.", "every field of free text", levels=("text", *CATEGORIES)
    )
    weighting: Weighting = option(
        "counts",
        "Each field holds",
        "TF-IDF is the count, weighted up for a rare word and down for a long text.",
        labels={"counts": "The word's count", "presence": "1 if present", "tfidf": "TF-IDF"},
    )
    max_words: int = option(
        100, "Most words", "The words used most in the training rows are kept.", ge=1, le=2_000
    )
    min_rows: int = option(
        2, "Fewest rows", "A word in fewer training rows than this is left out.", ge=1
    )
    pairs: bool = option(
        False, "Pairs of words", "Also counts neighbours, so that “not good” differs from “good”."
    )
    stop_words: Literal["english", "none"] = option(
        "english",
        "Stop words",
        "Leaves out words such as “the” and “was”. “Not”, “no” and “never” stay.",
    )
    ignore: tuple[str, ...] = option(
        (), "Also leave out", "More words to leave out, with commas between them.", blank="none"
    )

    def sources_of(self, name: str) -> tuple[str, ...]:
        source = name.rpartition(": ")[0]
        return (source,) if source and source in (self.fields or [source]) else ()

    def learn(self, train: Dataset, seed: int) -> Learned:
        free = (name for name, field in train.fields.items() if field.caveat == FREE_TEXT)
        if not (names := chosen_fields(train, self.fields, free)):
            raise InputError("No field is marked as free text. Choose the fields that hold it.")
        stop_words = english_stop_words() if self.stop_words == "english" else frozenset[str]()
        tokeniser = Tokeniser(
            stop_words.union(Tokeniser().split(" ".join(self.ignore))), self.pairs
        )
        weights, target = _case_weights(train), train.target
        vocabularies: list[Vocabulary] = []
        readings: list[str] = []
        sections: dict[str, list[Block]] = {"Words": [], "Vocabulary": []}
        for name in names:
            every = WordCounts.of(train, name, tokeniser)
            counts = every.only(self._commonest(name, every, weights))
            # As scikit-learn's TfidfTransformer has it, but with frequency weights.
            idf = 1 + np.log((1 + weights.sum()) / (1 + weights @ counts.matrix.sign()))
            fields = {word: self._field(train, name, word) for word in counts.words}
            vocabularies.append(Vocabulary(name, fields, idf))
            readings.append(_reading(name, every, counts))
            sections["Words"] += marking_blocks(train, name, counts, target)
            sections["Vocabulary"].append(vocabulary_table(train, name, counts))
        if len(train) * (total := sum(len(own.fields) for own in vocabularies)) > MAX_CELLS:
            raise InputError(
                f"{count(total, 'word')} for each of {count(len(train), 'row')} is too many. "
                f"Lower “Most words” to {MAX_CELLS // len(train) // len(names):,}."
            )
        report = Report(readings=readings, sections=sections)
        return WordFields(report, tokeniser, self.weighting, vocabularies)

    def _commonest(self, name: str, counts: WordCounts, weights: Floats) -> list[str]:
        """The words to keep, in alphabetical order, which also settles ties."""
        uses, rows = weights @ counts.matrix, weights @ counts.matrix.sign()
        if not len(allowed := np.flatnonzero(rows >= self.min_rows - 1e-9)):
            raise InputError(
                f"No word of {name} is in {count(self.min_rows, 'training row')} or more. "
                "Choose a field of text, or lower “Fewest rows”."
            )
        kept = allowed[np.argsort(-uses[allowed], kind="stable")[: self.max_words]]
        return list(counts.words[np.sort(kept)])

    def _field(self, train: Dataset, name: str, word: str) -> Field:
        source = train.field(name)
        field = Field(
            name=unused_name(train, f"{name}: {word}"),
            level="flag" if self.weighting == "presence" else "continuous",
        )
        is_usable = is_usable_once_prepared(source)
        return field if is_usable else field.but(role="none", caveat=source.caveat)

    def counterpart(
        self, code: Script, learned: "WordFields", before: StepRows, after: StepRows
    ) -> None:
        vectoriser = vectoriser_code(code, learned.tokeniser, self.stop_words == "english")
        code.training_rows()
        if weights := weights_code(before.train):
            code.write("weights = $weights.fillna(0).to_numpy()", weights=weights)
            if (weights_of(before.train) % 1).any():
                code.write("weights = weights / weights.mean()")
        else:
            code.write("weights = np.ones(len(train))")
        for name in learned.reads_indirectly():
            code.comment(f"The words of {name} that the training rows use most.")
            code.write(
                """
                texts = $texts.fillna("")
                vectoriser = $vectoriser
                counts = vectoriser.fit_transform(texts.loc[train.index])
                words = pd.DataFrame(
                    {"uses": weights @ counts, "rows": weights @ counts.sign()},
                    vectoriser.get_feature_names_out(),
                )
                words = words[words["rows"].round(9) >= $fewest]
                words = words.sort_values("uses", ascending=False, kind="stable").head($most).sort_index()
                counts = vectoriser.set_params(vocabulary=words.index).fit_transform(texts)
                """,
                texts=texts_code(code, before.data, name),
                vectoriser=vectoriser,
                fewest=self.min_rows,
                most=self.max_words,
            )
            if self.weighting == "presence":
                code.write("counts = counts.sign()")
            elif self.weighting == "tfidf":
                code.use("sklearn.preprocessing", "normalize")
                code.comment("TF-IDF, as TfidfTransformer has it.")
                code.write(
                    """
                    idf = 1 + np.log((1 + weights.sum()) / (1 + words["rows"].to_numpy()))
                    counts = normalize(counts.multiply(idf))
                    """
                )
            code.write(
                """
                fields = pd.DataFrame(counts.toarray(), data.index, words.index)
                data = data.join(fields.add_prefix($prefix))
                """,
                prefix=f"{name}: ",
            )


@dataclass(frozen=True)
class Vocabulary:
    source: str
    fields: dict[str, Field]  # by word
    idf: Floats  # each word's inverse document frequency


@dataclass(frozen=True)
class WordFields(LearnedStep):
    tokeniser: Tokeniser
    weighting: Weighting
    vocabularies: list[Vocabulary]

    def transform(self, data: Dataset) -> Dataset:
        present = (own for own in self.vocabularies if own.source in data.fields)
        columns = [column for own in present for column in self._columns(data, own)]
        sources = (data.fields[name] for name in self.reads_indirectly() if name in data.fields)
        retired = [
            field.but(role="none", caveat=PREPARED)
            for field in sources
            if field.role in ("input", "none") and is_usable_once_prepared(field)
        ]
        return data.described(*retired).assign_all(columns)

    def reads_indirectly(self) -> Collection[str]:
        return [own.source for own in self.vocabularies]

    def might_have_made(self, name: str) -> bool:
        return name.rpartition(": ")[0] in self.reads_indirectly()

    def _columns(self, data: Dataset, vocabulary: Vocabulary) -> Iterator[tuple[Field, Any]]:
        from sklearn.preprocessing import normalize

        counts = WordCounts.of(data, vocabulary.source, self.tokeniser)
        matrix = counts.only(list(vocabulary.fields)).matrix
        if self.weighting == "presence":
            matrix = matrix.sign().astype(np.int8)
        elif self.weighting == "tfidf" and len(data):
            matrix = normalize(matrix.multiply(vocabulary.idf))
        return zip(vocabulary.fields.values(), matrix.toarray(order="F").T, strict=True)


def _case_weights(train: Dataset) -> Floats:
    """Counts stay as they are. Survey weights, whose scale says nothing, average 1."""
    weights = weights_of(train)
    return weights / weights.mean() if (weights % 1).any() else weights


def _reading(name: str, every: WordCounts, kept: WordCounts) -> str:
    seen = np.count_nonzero(every.matrix.getnnz(axis=0))
    text = f"{name} becomes {count(len(kept.words), 'field')}, of {seen:,} possible."
    if empty := int(np.count_nonzero(kept.matrix.getnnz(axis=1) == 0)):
        text += f" In {count(empty, 'training row')} they are all 0."
    return text


STEPS = (Words,)
