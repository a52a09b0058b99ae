"""Every method's code runs, and needs only what it imports."""

import ast
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.base.partition import Partition
from analytics.compose.example import INPUTS, example_arguments, example_frame
from analytics.compose.fitting import as_run, fit_run
from analytics.compose.registry import method_class, method_keys
from analytics.dataset.dataset import as_dataset
from analytics.export.python import analysis, files
from analytics.pycode import Script, literal
from data.catalogue import samples
from tests.export.python.running import assert_same_predictions, both_ways

FRAME = example_frame(160)
# Whatever of Chalkfit's a script does not name cannot be imported, as if it were not installed.
WITHOUT_CHALKFIT = """
import os, runpy, sys
sys.modules.update(dict.fromkeys(["analytics", "numba", "pydantic"]))
for folder in sys.argv[1:]:
    os.chdir(folder)
    runpy.run_path("analysis.py")
"""


@pytest.mark.parametrize("key", [key for key in method_keys() if key != "auto"])
def test_it_runs_and_agrees_unless_it_says_otherwise(key):
    arguments = next(example_arguments(method_class(key)))
    fitted, script = both_ways(key, FRAME, **arguments)
    assert script.printed.strip()
    if fitted.prepared.method.purpose == "predict" and script.code.is_exact:
        assert_same_predictions(fitted, script, tolerance=2e-3 if key == "svm" else 1e-5)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("chaid", {"recipe": [{"step": "balance", "method": "reduce"}], "seed": 3, "cutoff": 0.4}),
        ("quest", {"field_settings": {"region": {"level": "ordinal", "role": "input"}}}),
        ("c50", {"field_settings": {"visits": {"level": "nominal", "role": "input"}}}),
        ("cart", {"committee": "bagging", "members": 3}),
        ("logistic", {"split": "member"}),
    ],
)
def test_a_method_that_no_library_has_is_chalkfits_own(method, options):
    fitted, script = both_ways(method, FRAME, "left", INPUTS, **options)
    assert "analytics" in script.code.packages
    assert_same_predictions(fitted, script)


@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize(
    "method", ["chaid", "knn", "svm", "logistic", "discriminant", "naive_bayes"]
)
def test_booleans_and_durations_work_in_every_kind_of_script(method, has_gaps):
    frame = FRAME.assign(left=FRAME.left == "yes", member=FRAME.member == "yes")
    frame["wait"] = pd.to_timedelta(FRAME.months * 30 + FRAME.age, "D")
    if has_gaps:
        frame = frame.astype({"left": "boolean", "member": "boolean"})
        frame.loc[::17, "left"] = frame.loc[::13, "member"] = pd.NA
    fitted, script = both_ways(method, frame, "left", ["age", "member", "wait"], cutoff=0.4)
    if method != "naive_bayes":
        assert_same_predictions(fitted, script, tolerance=2e-3 if method == "svm" else 1e-5)
    assert script.figures["AUC"] > 0.6


def test_a_recipes_code_stops_under_an_older_pandas(monkeypatch):
    monkeypatch.setattr(pd, "__version__", "2.3.3")
    with pytest.raises(SystemExit, match="needs pandas 3"):
        both_ways("linear", FRAME, "spend", INPUTS, recipe=[{"step": "impute"}])


def test_labels_and_a_trees_rules_are_not_lost():
    data = as_dataset(FRAME.assign(sex=FRAME.visits % 2)).edit(
        "sex", value_labels={0: "Male", 1: "Female"}
    )
    fitted, script = both_ways("chaid", data, "plan", ["age", "sex"])
    assert "# In sex, 0 is Male and 1 is Female." in script.text
    assert fitted.model.tables["Rules"].columns[0] in script.printed
    assert_same_predictions(fitted, script)


def test_baskets_stay_whole_in_the_parts_that_the_script_is_given():
    data = samples()["baskets"].load()
    fitted, script = both_ways("association", data.take(np.arange(2_000)), min_support=0.02)
    pd.testing.assert_frame_equal(script.model.tables["Rules"], fitted.model.tables["Rules"])


def test_a_script_needs_nothing_of_chalkfit_that_it_does_not_import(tmp_path):
    folders = []
    for key in ("linear", "logistic", "discriminant", "cox", "pca", "kmeans", "svm", "cart"):
        arguments = next(example_arguments(method_class(key)))
        chosen = arguments.pop("target"), arguments.pop("inputs")
        run, rows = as_run(
            key, FRAME, *chosen, partition=Partition(), recipe=[{"step": "impute"}], **arguments
        )
        made = analysis.of_model(fit_run(run, rows).model, rows, run)
        zipfile.ZipFile(io.BytesIO(files.written(made, files.SCRIPT))).extractall(tmp_path / key)
        folders.append(tmp_path / key)
    subprocess.run(
        [sys.executable, "-c", WITHOUT_CHALKFIT, *folders],
        check=True,
        cwd=tmp_path,
        capture_output=True,
    )
    book = json.loads(
        zipfile.ZipFile(io.BytesIO(files.written(made, files.NOTEBOOK))).read(files.NOTEBOOK)
    )
    cells = [cell["source"] for cell in book["cells"] if cell["cell_type"] == "code"]
    script = ast.parse(files.script(made.code)).body[1:]
    assert list(map(ast.dump, ast.parse("\n".join(cells)).body)) == list(map(ast.dump, script))


@given(
    st.recursive(
        st.text() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
        lambda own: st.lists(own) | st.dictionaries(st.text(), own),
    )
)
def test_any_value_stays_a_literal_and_any_text_a_comment(value):
    assert ast.literal_eval(literal(value)) == value
    code = Script()
    code.begin("Part")
    code.comment(str(value))
    code.write("value = $value", value=value)
    (statement,) = ast.parse(files.script(code)).body[1:]
    assert ast.literal_eval(statement.value) == value
