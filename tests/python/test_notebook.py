"""Models, data sets and reports as a notebook shows them, and scripts in a user's own folder."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from html import unescape
from types import SimpleNamespace

import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from analytics import InputError, Partition, fit, sample
from analytics.base.report import Report
from analytics.compose.results import fit_results
from analytics.compose.run import Run
from analytics.dataset.dataset import as_dataset
from analytics.export.script import SCRIPT, ScriptSource, script
from components.report.notebook.output import PlotlyCarrier
from data.catalogue import samples
from scripts import environment


def page_of(subject):
    return unescape(re.search(r'srcdoc="([^"]*)"', subject._repr_html_())[1])


def test_the_metrics_are_scikit_learns_on_the_test_rows():
    data = sample("tumours")
    model = fit("cart", data, partition=Partition(test=30, validation=20))
    rows, positive = data.frame.iloc[model.test.ids], model.target.labels[model.training.positive]
    found, actual = model.predict(rows), rows[data.target].astype(str)
    assert list(model.metrics) == ["train", "validation", "test", "baseline"]
    assert model.metrics.test["Accuracy"] == pytest.approx(accuracy_score(actual, found.prediction))
    auc = roc_auc_score(actual == positive, found[f"p_{positive}"])
    assert model.metrics.test["AUC"] == pytest.approx(auc)
    assert "All metrics" not in model.tables
    assert repr(model.summary()) == str(model.summary())


def test_a_sealed_model_says_nothing_of_its_test_rows():
    model = fit("linear", sample("diabetes"), partition=Partition(test=30), sealed=True)
    assert list(model.metrics) == ["train", "baseline"]
    assert "sealed" in model.summary()


def test_a_model_is_assessed_only_when_asked_and_on_the_rows_as_they_were(monkeypatch):
    frame = sample("diabetes").frame.copy()
    expected = fit("linear", frame, "bmi").metrics
    with monkeypatch.context() as patch:
        patch.delattr(fit_results, "assess")
        model = fit("linear", frame, "bmi")
        assert repr(model).startswith("<Linear regression: target bmi")
    frame.loc[:, "bmi"] = 0.0
    assert model.metrics.equals(expected)


def test_a_tree_is_drawn_with_nothing_from_the_network():
    page = page_of(fit("cart", sample("iris")))
    assert all(part in page for part in ("<chalk-tree", "<chalk-chart", 'id="plotly"'))
    assert not re.search(r"<(link|img|script)[^>]* (src|href)=|@import", page)


def test_users_text_stays_text():
    name = '"></iframe><script>alert(1)</script>'
    data = as_dataset(pd.DataFrame({name: [name, "b"] * 20, "y": [name, "no"] * 20}))
    for subject in (data, model := fit("cart", data, "y"), model.report):
        assert "<script>" not in subject._repr_html_()
        assert "<script>alert" not in page_of(subject)
        assert "&lt;script&gt;alert" in page_of(subject)


def test_empty_things_are_shown():
    assert repr(Report()) == "<Report: empty>"
    assert "0 rows, 1 field" in as_dataset(pd.DataFrame({"a": []}))._repr_html_()


def test_one_output_carries_plotly_until_its_cell_is_run_again_or_deleted(monkeypatch):
    hooks, carrier = [], PlotlyCarrier()
    shell = SimpleNamespace(events=SimpleNamespace(register=lambda _, hook: hooks.append(hook)))
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))

    def run(cell, outputs=1, deleted=(), session="first"):
        request = {"cellId": cell, "deletedCells": deleted}
        shell.parent_header = {"metadata": request, "header": {"session": session}}
        for hook in hooks:
            hook(None)
        return [carrier.must_carry() for _ in range(outputs)]

    assert run("a", 2) + run("b") == [True, False, False]
    assert run("a") + run("b") == [True, False]
    assert run("a", 0) + run("b") == [True]
    assert run("c", deleted=["b"]) + run(None) == [True, False]
    assert run("d", session="reopened") == [True]


def test_a_sample_is_the_catalogues_and_an_unknown_one_lists_them():
    assert sample("credit").frame.equals(samples()["credit"].load().frame)
    with pytest.raises(InputError, match=r"no sample “Iris”.* iris,"):
        sample("Iris")


AFTERWARDS = """
assert "<chalk-tree" in __import__("html").unescape(model._repr_html_())
import data as own, components
assert (own.MINE, components.MINE) == (True, True)
assert "outlook" in sample("golf")._repr_html_()
import data as again
assert again is own
"""


def test_a_scripts_own_command_runs_it_beside_modules_named_as_ours(tmp_path, monkeypatch):
    """In an environment made as `scripts/start.py` makes it, with our libraries lent to it."""
    checkout, folder = tmp_path / "chalkfit", tmp_path / "work"
    venv.create(checkout / ".venv", symlinks=os.name != "nt")
    monkeypatch.setattr(environment, "FOLDER", checkout / ".venv")
    environment.link_checkout()
    (link,) = checkout.rglob("chalkfit.pth")
    link.with_name("libraries.pth").write_text(sysconfig.get_path("purelib"))

    folder.mkdir()
    for name in ("data", "components", "pages", "app"):
        (folder / f"{name}.py").write_text("MINE = True")
    code = script(Run(method="cart", target="species"), ScriptSource(sample="iris"))
    (folder / SCRIPT).write_text(code + AFTERWARDS, "utf-8")
    unix, windows = re.findall(r"^    path.to.chalkfit.(\S+) (\S+)$", code, re.M)
    python, name = windows if os.name == "nt" else unix
    settings = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(
        [checkout / python, name], cwd=folder, env=settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Accuracy" in done.stdout
