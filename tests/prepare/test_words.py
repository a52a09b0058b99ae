"""Free text: how it is recognised, and the fields and report that the words step makes of it."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from analytics import InputError, Partition, fit, read_table
from analytics.base.partition import TEST
from analytics.compose.fitting import fit_run
from analytics.compose.inspection.dependence import Dependence
from analytics.compose.preparation.previews import Audit, Explore, audited, explored
from analytics.compose.run import Run, Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.dataset.inference import FREE_TEXT, infer_field
from analytics.export.code.generate import scoring_code
from analytics.prepare.text import counting, words
from analytics.prepare.text.counting import Tokeniser
from data.catalogue import samples
from data.shop import customers

SHOP, TARGET = customers()[["age", "comment", "would_recommend"]], "would_recommend"
WORDS = [{"step": "words", "fields": ["comment"]}]
FIRST = ["Ann", "Bob", "Carla", "Dev", "Will", "Femi", "Gus", "Hana", "Ivo", "Jo"]
LAST = ["Smith", "Good", "van der Berg", "Okafor", "de la Cruz", "Li", "Love", "Park"]
PEOPLE = [(first, last) for first in FIRST for last in LAST]
THINGS = ["delivery", "service", "price", "app", "staff", "food", "room", "support"]
VIEWS = ["great", "slow", "terrible", "friendly", "awful", "decent", "rude", "superb"]
REMARKS = [(view, thing) for view in VIEWS for thing in THINGS]


def made(rows):
    return rows.frame.filter(like="comment: ").rename(columns=lambda name: name[9:])


@pytest.mark.parametrize(
    ("texts", "copies"),
    [
        (SHOP.comment.tolist(), 1),
        (SHOP.comment.str.upper().tolist(), 1),
        ([*SHOP.comment[:200], *[None] * 800], 1),
        ([f"{view.title()} {thing}" for view, thing in REMARKS], 10),
        ([f"the {thing} was {view}" for view, thing in REMARKS], 100),
        (
            [
                f"Die Lieferung kam am {day}. leider viel zu spät und war kaputt"
                for day in range(28)
            ],
            1,
        ),
    ],
)
def test_comments_are_free_text(texts, copies):
    field = as_dataset(pd.DataFrame({"x": texts * copies})).field("x")
    assert (field.level, field.role, field.caveat) == ("text", "none", FREE_TEXT)


@pytest.mark.parametrize(
    "pattern",
    [
        "{first} {last}",
        "{last}, Mr. {first} ({number})",
        "{first}.{number}@example.com",
        "{first} {last} <{first}@example.com>",
        "{number} {last} Street, Leeds",
        "Flat no {number}, {last} Road",
        "AB-{number} X{number}",
        "The Bank of {first} and {last}",
    ],
)
@pytest.mark.parametrize("case", [str, str.upper])
def test_names_addresses_and_codes_stay_identifiers(pattern, case):
    texts = [pattern.format(first=a, last=b, number=k) for k, (a, b) in enumerate(PEOPLE)]
    assert infer_field("x", pd.Series(map(case, texts))).caveat == "looks like an identifier"


def test_wordy_categories_stay_inputs(cook):
    answers = ["I do not agree", "I am not sure", "I agree very much"] * 20
    jobs = [f"{view.title()} {thing} managers" for view, thing in REMARKS] * 60
    assert [infer_field("x", pd.Series(texts)).role for texts in (answers, jobs)] == ["input"] * 2
    # A derived field is inferred at each fit, so a saved model depends on its staying an input.
    remarks = pd.DataFrame({"x": [f"the {thing} was {view}" for view, thing in REMARKS] * 60})
    assert cook(remarks, "derive", name="y", formula="x").data.field("y").role == "input"


@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize("weighting", ["counts", "presence", "tfidf"])
def test_the_fields_equal_scikit_learns(cook, weighting, pairs):
    options = {"weighting": weighting, "pairs": pairs, "min_rows": 20, "max_words": 500}
    prepared = cook(SHOP, "words", TARGET, Partition(), stop_words="none", **options)
    peer = (TfidfVectorizer if weighting == "tfidf" else CountVectorizer)(
        ngram_range=(1, 1 + pairs), min_df=20, binary=weighting == "presence"
    ).fit(prepared.train.frame.comment)
    test = prepared.part(TEST)
    assert list(made(test)) == list(peer.get_feature_names_out())
    np.testing.assert_allclose(made(test), peer.transform(test.frame.comment).toarray(), atol=1e-12)


def test_the_commonest_words_are_kept(cook):
    peer = CountVectorizer(stop_words=list(counting.english_stop_words()), max_features=12)
    expected = peer.fit(SHOP.comment).get_feature_names_out()
    assert list(made(cook(SHOP, "words", max_words=12).data)) == list(expected)


def test_negations_survive_the_stop_words(cook):
    rows = pd.DataFrame(
        {"comment": ["It wasn’t<br />good", "No, I can't say it was good", None, "?"]}
    )
    found = made(
        cook(rows, "words", fields=["comment"], pairs=True, min_rows=1, ignore=["Say"]).data
    )
    assert found.to_dict("list") == {
        "good": [1, 1, 0, 0],
        "no": [0, 1, 0, 0],
        "no not": [0, 1, 0, 0],
        "not": [1, 1, 0, 0],
        "not good": [1, 1, 0, 0],
    }


def test_a_weight_counts_as_copies_of_its_row(cook):
    rows = SHOP.head(90).assign(w=np.arange(90) % 3)
    options = {"fields": ["comment"], "weighting": "tfidf", "max_words": 15}
    weighted = cook(rows, "words", TARGET, weight="w", **options)
    copied = cook(rows.loc[rows.index.repeat(rows.w)], "words", TARGET, **options)
    np.testing.assert_allclose(
        made(weighted.data).loc[rows.index.repeat(rows.w)], made(copied.data)
    )
    first, second = (own.recipe.steps[0].describe().tables for own in (weighted, copied))
    pd.testing.assert_frame_equal(*(own["Marking words of comment"] for own in (first, second)))


def test_each_fold_has_its_own_words_even_with_chosen_inputs():
    rows = as_dataset(SHOP.assign(comment=SHOP.comment + np.where(SHOP.index < 300, " zebra", "")))
    source = Source(recipe=(StepSpec.of(WORDS[0]),))
    run = Run(source=source, method="logistic", target=TARGET)
    parts = np.where(SHOP.index < 300, TEST, 0)
    assert "comment: zebra" in fit_run(run, rows).model.training.names
    assert "comment: zebra" not in fit_run(run, rows, parts=parts).model.training.names
    model = fit_run(run.but(inputs=("comment: zebra", "comment: slow")), rows, parts=parts).model
    assert list(model.training.names) == ["comment: slow"]
    assert any("comment: zebra" in notice.text for notice in model.notices)


def test_marking_words_agree_with_pandas(cook):
    for target, groups in ((TARGET, ("no", "yes")), ("age", ("Higher", "Lower"))):
        prepared = cook(SHOP, "words", target)
        table = prepared.recipe.steps[0].describe().tables["Marking words of comment"]
        has = made(prepared.data) > 0
        y = SHOP.age if target == "age" else SHOP[TARGET] == "no"
        r = has.corrwith(y)
        for group, sign in zip(groups, (1, -1), strict=True):
            np.testing.assert_allclose(abs(table.loc[group].Correlation), (sign * r).nlargest(10))
        word, first = table.index[0][1], table.iloc[0]
        figures = (y[has[word]].mean(), y[~has[word]].mean())
        if target == TARGET:
            figures = (has[word][y].mean(), has[word][~y].mean())
        np.testing.assert_allclose(first.iloc[:3], (has[word].sum(), *figures))


def test_the_rows_with_a_word_are_listed():
    def rows_with(word):
        asked = Explore(picture="words", field="comment", word=word)
        return explored(as_dataset(SHOP), Source(), TARGET, asked)[0]

    for word, pattern in (("Order", r"\border\b"), ("not good", "not good"), (".* zz", "zz")):
        expected, table = SHOP[SHOP.comment.str.contains(pattern)], rows_with(word)
        assert table.note.startswith(f"{len(expected):,} of")
        assert [row[2] for row in table.rows] == expected.comment[:100].tolist()
    assert rows_with("").data["groups"].keys() == {"no", "yes"}


def test_the_audit_offers_the_step_until_it_is_taken():
    data = as_dataset(SHOP).edit("comment", caveat="looks like an identifier")  # as saved earlier

    def findings(*recipe):
        fields = audited(data, Source(recipe=recipe), TARGET, Audit()).blocks[0].data["fields"]
        return next(field["findings"] for field in fields if field["name"] == "comment")

    [finding] = findings()
    assert not findings(StepSpec(**finding["step"]))


def test_a_new_file_is_scored_as_by_scikit_learn(tmp_path):
    from sklearn.linear_model import LinearRegression

    step = WORDS[0] | {"weighting": "tfidf", "stop_words": "none", "max_words": 7}
    model = pickle.loads(
        pickle.dumps(fit("linear", SHOP[["age", "comment"]], "age", recipe=[step]))
    )
    peer = TfidfVectorizer(max_features=7).fit(SHOP.comment)
    line = LinearRegression().fit(peer.transform(SHOP.comment).toarray(), SHOP.age)
    texts = ["THE parcel was wet, and the box too", "", "12", "was was was your"]
    pd.DataFrame({"id": range(4), "Comment": texts}).to_csv(
        path := tmp_path / "new.csv", index=False
    )
    with warnings.catch_warnings(action="error"):  # new sentences are no cause for a warning
        found = model.predict(path).prediction
    np.testing.assert_allclose(found, line.predict(peer.transform(texts).toarray()))
    with pytest.raises(InputError, match="lacks comment"):
        model.predict(read_table(path).select(["id"]))
    with pytest.raises(InputError, match="cannot be written as SQL"):
        scoring_code(model, as_dataset(SHOP), ".sql")


def test_words_of_the_targets_source_or_of_later_events_are_no_inputs(cook):
    derive = {"step": "derive", "name": "late", "formula": 'contains(comment, "slow")'}
    for recipe in ([derive, *WORDS], [*WORDS, derive]):
        assert cook(SHOP, recipe, "late").data.with_role("input") == ["age", TARGET]
    later = as_dataset(SHOP).edit("comment", caveat="holds later events")
    assert cook(later, WORDS, TARGET).data.with_role("input") == ["age"]


def test_too_much_is_refused(cook, monkeypatch):
    monkeypatch.setattr(words, "MAX_CELLS", 10 * len(SHOP))
    with pytest.raises(InputError, match="Lower “Most words” to 10"):
        cook(SHOP, "words")
    monkeypatch.setattr(counting, "MAX_CHARACTERS", 1_000)
    with pytest.raises(InputError, match="over 1,000 characters"):
        cook(SHOP, "words")


def test_words_keep_their_vowel_signs_and_negations():
    assert Tokeniser().split("बहुत अच्छा। It ain't") == ["बहुत", "अच्छा", "it", "is", "not"]


def test_free_text_is_not_varied_as_a_category():
    data = samples()["shop_customers"].load()
    model = fit("logistic", data, recipe=[{"step": "words"}])
    assert "comment" not in Dependence().answer(model, data)[0].title
    with pytest.raises(InputError, match="comment is free text"):
        Dependence(field="comment").answer(model, data)


def test_counting_by_pieces_gives_what_the_vectoriser_does():
    bits = ["Didn't", "can’t", "<br />", "<a<b>>", "ΟΔΟΣ", "İyi", "e\u0301té", "x_1", "the", "a"]
    random, spaces = np.random.default_rng(0), [" ", " ", "\t", "\n", "\xa0", ","]
    texts = tuple("".join(random.choice([*bits, *spaces], size % 12)) for size in range(300))
    tokeniser = Tokeniser(counting.english_stop_words())
    found, matrix = counting._count(texts, tokeniser)
    expected = (vectoriser := tokeniser.vectoriser()).fit_transform(texts)
    assert list(found) == list(vectoriser.get_feature_names_out())
    assert matrix.dtype == expected.dtype
    np.testing.assert_array_equal(matrix.toarray(), expected.toarray())
