"""Runs the code that "Show the code" writes, so that its figures can be set beside the page's."""

import contextlib
import io
import tempfile
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from analytics.base.partition import TEST, TRAIN, Partition
from analytics.compose.assessment import assess
from analytics.compose.fitting import as_run, fit_run
from analytics.export.python import analysis, files


def run_script(made):
    """The script's variables, with its `text` and what it `printed`. It reads the download's own data."""
    packed, names, printed = files.written(made, files.SCRIPT), {}, io.StringIO()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        zipfile.ZipFile(io.BytesIO(packed)).extractall()
        text = Path(files.SCRIPT).read_text("utf-8")
        try:
            with contextlib.redirect_stdout(printed):
                exec(compile(text, files.SCRIPT, "exec"), names)
        except Exception as error:
            error.add_note(text)
            raise
    return SimpleNamespace(
        **names | {"text": text, "printed": printed.getvalue(), "code": made.code}
    )


def both_ways(method, data, target=None, inputs=None, **settings):
    """Chalkfit's fit and its script's variables. It takes `fit`'s arguments, but holds rows out."""
    run, rows = as_run(method, data, target, inputs, **{"partition": Partition()} | settings)
    fitted = fit_run(run, rows)
    return fitted, run_script(analysis.of_model(fitted.model, rows, run))


def assert_same_predictions(fitted, script, tolerance=1e-6):
    """Every test row's prediction, and the leading figures, are the page's. The script says so too."""
    assert script.code.is_exact, script.text
    outcome = assess(fitted)
    part = "test" if "test" in outcome.predictions.part_names else "train"
    page = fitted.predictions(TEST if part == "test" else TRAIN)
    if page.classes:
        np.testing.assert_allclose(script.probabilities, page.probabilities, atol=tolerance)
        assert list(script.predicted) == [script.classes[place] for place in page.predicted]
    else:
        np.testing.assert_allclose(script.predicted, page.predicted, rtol=tolerance, atol=tolerance)
    shown = {
        score.name: score.values[part] for score in outcome.report.scores if part in score.values
    }
    assert script.figures == pytest.approx(
        {name: shown[name] for name in script.figures}, abs=1e3 * tolerance
    )
