"""Splits texts into words and counts them, with scikit-learn's CountVectorizer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.prepare.columns import texts_of
from analytics.prepare.counterparts.functions import define
from analytics.pycode import CallCode, RawCode, Script, call

MAX_CHARACTERS = 100_000_000  # of a field's different texts; half as many with pairs
# On scikit-learn's list of stop words, but they change what a comment means.
NEGATIONS = (
    "no not nor neither never none nothing nobody noone nowhere without cannot cant couldnt hasnt"
)
MEANINGFUL = "again amount back bill call empty enough fire full interest serious system too well"
MORE_STOP_WORDS = "did does ll ve"  # the last two are what is left of "we'll" and "I've"
# As scikit-learn's, but accents and the vowel signs of Indian scripts stay within a word.
WORD = r"\w[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]+"
TAG = re.compile(r"</?[a-z]+ ?/?>")  # such as <br />, in text copied from the web
CONTRACTIONS = {
    "’": "'",
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
    "ain't": "is not",
    "n't": " not",
}


def normalised(text: str) -> str:
    """In lower case, with "didn't" as "did not", since splitting at the apostrophe loses the "not"."""
    text = TAG.sub(" ", text.lower())
    for short, full in CONTRACTIONS.items():
        text = text.replace(short, full)
    return text


def english_stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words = frozenset([*ENGLISH_STOP_WORDS, *MORE_STOP_WORDS.split()])
    return words - {*NEGATIONS.split(), *MEANINGFUL.split()}


@dataclass(frozen=True)
class Tokeniser:
    """What counts as a word. A pair is two words that are neighbours once stop words are gone."""

    stop_words: frozenset[str] = frozenset()
    pairs: bool = False

    def vectoriser(self) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(
            preprocessor=normalised,
            token_pattern=WORD,
            stop_words=sorted(self.stop_words) or None,
            ngram_range=(1, 2 if self.pairs else 1),
            dtype=np.int32,
        )

    def split(self, text: str) -> list[str]:
        return list(self.vectoriser().build_analyzer()(text))


def vectoriser_code(code: Script, tokeniser: Tokeniser, is_english: bool) -> CallCode:
    """Write what a script needs to split texts as `tokeniser` does, and give its CountVectorizer."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    code.use("re")
    code.use("sklearn.feature_extraction.text", "CountVectorizer")
    define(
        code,
        '''
        def tidy(text):
            """In lower case, with no HTML tags, and with "didn't" as "did not"."""
            text = re.sub($tag, " ", text.lower())
            contractions = $contractions
            for short, full in contractions.items():
                text = text.replace(short, full)
            return text
        ''',
        tag=TAG.pattern,
        contractions=CONTRACTIONS,
    )
    stop_words, settings = tokeniser.stop_words, dict[str, Any]()
    if is_english:
        code.use("sklearn.feature_extraction.text", "ENGLISH_STOP_WORDS")
        code.write(
            """
            meaningful = $kept
            stop_words = [*ENGLISH_STOP_WORDS.difference(meaningful), *$more]
            """,
            kept=sorted(ENGLISH_STOP_WORDS - stop_words),
            more=sorted(stop_words - ENGLISH_STOP_WORDS),
        )
    if stop_words:
        settings["stop_words"] = RawCode("stop_words") if is_english else sorted(stop_words)
    if tokeniser.pairs:
        settings["ngram_range"] = (1, 2)
    pattern = RawCode(f'r"{WORD}"')
    return call("CountVectorizer", preprocessor=RawCode("tidy"), token_pattern=pattern, **settings)


@dataclass(frozen=True)
class WordCounts:
    """How often each row has each word."""

    words: pd.Index  # in alphabetical order
    matrix: Any  # sparse: rows by words

    @classmethod
    def of(cls, data: Dataset, name: str, tokeniser: Tokeniser) -> Self:
        """A missing text has no words."""
        column = texts_of(data, name)
        texts = (*column.categories.tolist(), "")
        if sum(map(len, texts)) > (most := MAX_CHARACTERS // (1 + tokeniser.pairs)):
            advice = (
                "Switch off the pairs, or use fewer rows." if tokeniser.pairs else "Use fewer rows."
            )
            raise InputError(f"{name} holds over {most:,} characters of text. {advice}")
        words, matrix = _count(texts, tokeniser)
        return cls(words, matrix[np.asarray(column.codes, np.intp)])

    def only(self, words: Sequence[str]) -> Self:
        """The columns of these words, with zeros for any that no text has."""
        places = self.words.searchsorted(list(words)).clip(max=len(self.words) - 1)
        matrix = self.matrix[:, places]
        matrix.data *= (self.words[places] == list(words))[matrix.indices]
        matrix.eliminate_zeros()
        return type(self)(pd.Index(words, object), matrix)


@lru_cache(maxsize=3)
def _count(texts: tuple[str, ...], tokeniser: Tokeniser) -> tuple[pd.Index, Any]:
    """Counting a text learns nothing from the others, so all parts and folds share one count."""
    from scipy.sparse import csr_matrix

    vectoriser = tokeniser.vectoriser()
    try:
        if tokeniser.pairs:
            matrix = vectoriser.fit_transform(texts)
        else:
            pieces, uses = _pieces(texts)
            matrix = uses @ vectoriser.set_params(preprocessor=str).fit_transform(pieces)
    except ValueError:  # no text has a word
        return pd.Index([""], object), csr_matrix((len(texts), 1), dtype=np.int32)
    return pd.Index(vectoriser.get_feature_names_out(), object), matrix


def _pieces(texts: Sequence[str]) -> tuple[list[str], Any]:
    """The different runs of characters between spaces, and how often each text has each.

    No word holds a space, so finding the words of each run once halves the time for all the texts.
    """
    from scipy.sparse import csr_matrix

    split = pc.ascii_split_whitespace(pa.array(map(normalised, texts), pa.large_string()))
    coded = split.values.dictionary_encode()
    cells = np.ones(len(coded), np.int32), coded.indices.to_numpy(), split.offsets.to_numpy()
    return coded.dictionary.to_pylist(), csr_matrix(cells, (len(texts), len(coded.dictionary)))
