"""The pandas that is written for a recipe gives our prepared rows."""

import random

import numpy as np
import pandas as pd
import pytest

from analytics.base.partition import TEST, TRAIN, Partition
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.errors import InputError
from analytics.export.python import analysis, files
from analytics.prepare.formula.parser import quoted
from tests.export.python.awkward import CODE, assert_same_table, awkward_table
from tests.export.python.running import run_script

TABLE = awkward_table()
NUMBERS = ["age", "income", "change", CODE]


def step(key, **options):
    return {"step": key, **options}


def source_of(*recipe):
    return Source(recipe=tuple(map(StepSpec.of, recipe)), partition=Partition())


def checked(*recipe, data=TABLE, sealed=False, has_code=True):
    """Run a recipe's script, and compare each part of its rows with ours."""
    source = source_of(*recipe)
    made = analysis.of_recipe(data, source, sealed)
    made.code.parts.pop()  # printing a description is most of a script's time
    ours, script = prepare(source, data, None), run_script(made)
    assert script.code.is_exact, script.text
    assert has_code in (None, "has no code here" not in script.text.replace("\n# ", " ")), (
        script.text
    )
    found = script.data.copy()
    parts = found.pop(script.code.part_field)
    assert_same_table(found[parts == "train"], ours.train, script.text)
    test = ours.data.take((ours.parts == TEST) & (not sealed))
    assert_same_table(found[parts == "test"], test, script.text)
    script.ours = ours
    return script


def lag(*fields, **options):
    return step("lag", fields=fields, **{"order": "serial"} | options)


LEARNING = [
    *(
        step("outliers", fields=NUMBERS, action=action, rule=rule, reach=0.7)
        for action, rule in [("bound", "sd"), ("drop", "iqr"), ("missing", "iqr"), ("drop", "sd")]
    ),
    step("outliers", fields=["day", "digits", "member"], reach=1),
    *(step("impute", method=method, indicators=True) for method in ("mean", "median", "mode")),
    step("impute", fields=["day", "size", "agreed", "rating"]),
    *(
        step("transform", fields=[*NUMBERS, "day"], function=function)
        for function in ("z", "range", "log", "best")
    ),
    *(
        step("bin", fields=[*NUMBERS, "moment"], method=method, deviations=2)
        for method in ("count", "width", "sd", "rank", "supervised")
    ),
    step("recode", field="region", rare=15),
    step("recode", field="rating", rare=30, names={"poor": CODE}),
    step("balance"),
    step("balance", field="region", method="boost"),
    step("words", fields=["comment", "rating"], max_words=5, weighting="tfidf", pairs=True),
    step("derive", formula="(income - mean(income)) / sd(income) + median(change * 2)"),
    step("select_rows", condition="age > median(age) or income < mean(income)"),
]
OTHERS = [
    step("drop_fields", fields=[CODE, "age"]),
    step("rename", names={CODE: "plain", "age": f"new {CODE}"}),
    step("remove_duplicates"),
    step("remove_duplicates", fields=["region", "rating"]),
    step(
        "make_missing",
        fields=["region", "rating", "member", "age"],
        values=["poor", CODE, "7", "True"],
    ),
    step("make_missing", fields=["income", "day", "digits"], below=2, above=19_800),
    step("make_missing", fields=["day"], values=[str(TABLE.column("day").max().date())]),
    step("impute", fields=["region", "rating", "income"], method="constant", value="2"),
    step("impute", fields=["day"], method="constant", value="2020-01-31"),
    step("impute", fields=["agreed"], method="mode"),
    step("make_missing", fields=["agreed"], values=["True"]),
    step("mark_missing"),
    *(
        step("transform", fields=[*NUMBERS, "share"], function=function)
        for function in ("log10", "root", "inverse", "square", "logit")
    ),
    step("transform", fields=["income"], offset=2.5),
    step("bin", fields=["age", "share"], method="width", width=10),
    step("bin", fields=["income"], method="sum"),
    step("recode", field="region", names={"east": "west", "west": "east", CODE: "it's"}),
    step("recode", field="rating", names={"good": "fine"}),
    step("recode", field="agreed", names={"True": "y"}),
    step("recode", field="change", rare=12),
    *(
        step("recode_table", field=field, table=table, unlisted=unlisted, name=name)
        for field, table, unlisted, name in [
            ("region", {"east": CODE, "07": "seven", "west": "", "": "none"}, "keep", ""),
            ("region", {"east": "1", "west": "2.5"}, "missing", "new"),
            ("rating", {"poor": "bad"}, "keep", CODE + "2"),
            ("change", {"-1": "down", "2": ""}, "other", ""),
            ("change", {"-1": "9"}, "keep", ""),
        ]
    ),
    step("dummies", fields=["region", "rating", "member", "agreed", "size"]),
    step("dummies", fields=["region"], reference="none"),
    lag("income", "region", "day", "member"),
    lag("income", "day", measure="difference", periods=2, by=["region", "member"]),
    lag("income", "member", measure="rolling_mean", by=["size"], order="moment"),
    lag("income", "size", "rating", order="change", by=["region"]),
    lag("income", order="day", measure="rolling_mean", window=2),
    lag("age", order="age", measure="difference", by=["size", "member"]),
    lag("income", order="rating", measure="rolling_mean", by=["size"]),
    step("words", fields=["comment", "region"], ignore=["great"], weighting="presence"),
    step("words", fields=["comment"], stop_words="none", min_rows=15),
    step("select_rows", condition="region != 'west' and not missing(income)"),
    step("select_rows", condition="rating in ('poor', 'good')", action="discard"),
    step(
        "derive",
        name="age",
        formula="if income > 20 then 'rich' elseif member then region else missing",
    ),
    step("derive", formula="part(part(size, ' ', 2), 't', -1)"),
    step("factor_scores", fields=NUMBERS, components=2),
    step("factor_scores", fields=NUMBERS[:2], components=2, impute=True),
]


def named(spec):
    return spec["step"]


@pytest.mark.parametrize("spec", [*LEARNING, *OTHERS], ids=named)
def test_a_step_gives_our_rows(spec):
    checked(spec)


@pytest.mark.parametrize(("place", "spec"), list(enumerate(LEARNING)))
def test_a_step_learns_with_the_weights(place, spec):
    checked(spec, data=TABLE.edit(("count", "survey")[place % 2], role="weight"))


def test_a_script_learns_from_its_own_training_rows():
    recipe = source_of(step("impute", fields=["income"], method="median"))
    made = analysis.of_recipe(TABLE, recipe)
    rows = made.tables[analysis.DATA]
    rows["income"] *= np.where(rows[made.code.part_field] == "train", 2, 1000)
    median = prepare(source_of(), TABLE, None).train.column("income").median()
    assert set(run_script(made).data["income"][rows["income"].isna()]) == {2 * median}


@pytest.mark.parametrize("target", ["bought", "share"])
@pytest.mark.parametrize(
    "options", [{"cutoff": 0.5, "test": "likelihood"}, {"rule": "top", "top": 3}]
)
def test_scipy_selects_the_same_features(target, options):
    data = TABLE.edit("bought", role="input").edit(target, role="target")
    fields = [*NUMBERS, "region", "rating", "member"]
    script = checked(step("select_features", fields=fields, **options), data=data)
    [learned] = script.ours.recipe.steps
    assert script.selected == learned.selected
    assert script.p_values.to_dict() == pytest.approx(
        {name: own.p for name, own in learned.ranked.items()}
    )


def random_chain(draw):
    return draw.sample([*LEARNING, *OTHERS], 4)


@pytest.mark.parametrize("seed", range(12))
def test_a_chain_of_steps_gives_our_rows(seed):
    draw = random.Random(seed)
    while True:
        try:
            prepare(source_of(*(recipe := random_chain(draw))), TABLE, None)
            break
        except InputError:
            continue
    checked(*recipe, has_code=None)


@pytest.mark.parametrize("method", ["count", "supervised", "sum"])
def test_rows_filled_with_the_mean_fall_in_our_bin(method):
    data = TABLE.assign("x", TABLE.column("share").where(TABLE.column("bought") == "no"))
    checked(step("impute", fields=["x"]), step("bin", fields=["x"], method=method), data=data)


@pytest.mark.parametrize(
    "recipe",
    [
        [step("impute", method="tree")],
        [step("balance"), lag("income")],
        [lag("change", measure="rolling_mean"), step("dummies", fields=["change_mean3"])],
        [step("balance", method="boost"), step("remove_duplicates")],
        [step("factor_scores", fields=NUMBERS, components=2, rotation="varimax")],
    ],
)
def test_the_file_holds_what_pandas_cannot_do_and_the_code_goes_on(recipe):
    script = checked(*recipe, step("bin", fields=["age"]), has_code=False)
    assert "pd.cut" in script.text


@pytest.mark.parametrize(
    "last",
    [
        step("dummies", fields=["change"]),
        step("derive", formula="income > mean(income)"),
        step("select_rows", condition="income_z >= 0"),
        step("bin", fields=["income_z"], method="width", width=1),
    ],
    ids=named,
)
def test_means_are_written_out_for_a_step_that_hangs_on_their_last_digit(last):
    standardise = step("transform", fields=["income"], function="z")
    script = checked(step("impute"), standardise, last)
    assert "written out" in script.text and ".mean()" not in script.text


def test_no_sealed_row_is_in_the_file_or_the_code():
    frame = pd.DataFrame(
        {"x": np.arange(60.0) % 17, "kind": ["a", "b", "c"] * 20, "y": np.arange(60.0)}
    )
    is_test = prepare(source_of(), as_dataset(frame), None).parts == TEST
    frame.loc[is_test, ["x", "kind"]] = [987654.0, " secret"]
    recipe = [
        step("remove_duplicates", fields=["y"]),
        step("make_missing", fields=["kind"], values=["a"]),
        step("derive", formula="if kind = 'b' then length(kind) else x - mean(x)"),
        step("recode_table", field="kind", table={"b": "B"}),
        step("dummies", fields=["kind"]),
        step("transform", fields=["x"], function="range"),
        step("bin", fields=["x"], method="sum"),
    ]
    data = as_dataset(frame)
    script = checked(*recipe, data=data, sealed=True)
    table = analysis.of_recipe(data, source_of(*recipe), True).tables[analysis.DATA]
    assert len(table) == (~is_test).sum()
    assert b"secret" not in table.to_parquet()
    assert "secret" not in script.text and "987654" not in script.text


def test_sealed_rows_that_a_step_read_are_neither_given_away_nor_passed_over():
    checked(step("remove_duplicates", fields=["region"]), sealed=True, has_code=False)
    made = analysis.of_recipe(TABLE, source_of(lag("bought")), True)
    assert not made.code.is_exact and "sealed test rows" in files.script(made.code)
    assert "bought_lag1" not in made.tables[analysis.DATA]
    assert len(run_script(made).data) == (prepare(source_of(), TABLE, None).parts == TRAIN).sum()


def random_formula(draw, kind="number", depth=3):
    def fill(template):
        while "<" in template.replace("< ", "").replace("<=", ""):
            for mark, own in (("<n>", "number"), ("<t>", "text"), ("<c>", "test")):
                template = template.replace(mark, f"({random_formula(draw, own, depth - 1)})", 1)
        return template

    leaves = {
        "number": [
            *map(quoted, NUMBERS),
            "rating",
            "count",
            "member",
            "day",
            "digits",
            "0",
            "2",
            "0.5",
            "-1",
            "missing",
        ],
        "text": ["region", "size", "comment", "rating", "agreed", "change", "'west'", "''", "'7'"],
        "test": [
            "member",
            "change",
            "region = 'west'",
            "rating != 'good'",
            "agreed = 'True'",
            "size in ('low', 'x')",
        ],
    }
    branches = {
        "number": [
            *(f"<n> {sign} <n>" for sign in ("+", "-", "*", "/", "mod", "^")),
            *(
                f"{name}(<n>)"
                for name in ("abs", "exp", "log", "ln", "log10", "sqrt", "floor", "ceil", "round")
            ),
            *(
                "mean(<n>)",
                "median(<n>)",
                "sd(<n>)",
                "min(<n>, <n>)",
                "max(<n>, <n>, <n>)",
                "-<n>",
                "<c>",
            ),
            *("year(day)", "weekday(moment)", "month(day + <n>)", "moment - date('2024-03-01')"),
            *("length(<t>)", "if <c> then <n> else <n>"),
        ],
        "text": [
            *("lower(<t>)", "trim(<t>)", "replace(<t>, 'e', ' ')", "replace(<t>, '7', '')", "<n>"),
            *("part(<t>, 2, 3)", "part(<t>, -2, 1)", "part(<t>, ' ', 2)", "part(<t>, 't', -1)"),
            *("if <c> then <t> else <t>", "if <c> then 'a' else 'b'"),
        ],
        "test": [
            *(f"<n> {sign} <n>" for sign in ("<", "<=", ">", ">=", "=", "!=")),
            *("<c> and <c>", "<c> or <c>", "not <c>", "missing(<n>)", "missing(<t>)", "<t> = <t>"),
            *("<t> != <t>", "<n> in (1, 2)", "<t> in (<t>, <n>)", "contains(<t>, 'E')"),
        ],
    }
    return fill(draw.choice(branches[kind] if depth and draw.random() < 0.8 else leaves[kind]))


def formula_steps(draw, size, data=TABLE):
    """Steps that we accept: each derives a field, but the last selects rows."""
    steps = []
    while len(steps) < size:
        formula = random_formula(draw, kind := draw.choice(["number", "text", "test"]))
        spec = step("derive", name=f"made_{len(steps)}", formula=formula)
        if len(steps) == size - 1:
            action = draw.choice(["keep", "discard"])
            spec = step("select_rows", condition=formula * (kind == "test"), action=action)
        try:
            text = files.script(analysis.of_recipe(data, source_of(spec)).code)
        except InputError:
            continue
        steps += [spec] * ("has no code" not in text)
    return steps


@pytest.mark.parametrize("seed", range(6))
def test_random_formulas_give_our_values(seed):
    script = checked(*formula_steps(random.Random(seed), 12))
    assert "eval" not in script.text and "query" not in script.text
