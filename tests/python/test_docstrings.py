"""The public interface says what each parameter is, with examples that run."""

import doctest
import inspect
import re
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analytics
from analytics import Dataset, Model

# The rest of a Model is for the authors of methods.
OF_MODEL = [
    "predict",
    "explain",
    "metrics",
    "summary",
    "tables",
    "notices",
    "report",
    "full_report",
]
EXPORTED = {name: getattr(analytics, name) for name in analytics.__all__}


def function_of(member):
    return member.func if isinstance(member, cached_property) else getattr(member, "fget", member)


PUBLIC = {
    name: own
    for name, own in EXPORTED.items()
    if not (inspect.isclass(own) and issubclass(own, Exception))
}
PUBLIC |= {f"Model.{name}": function_of(vars(Model)[name]) for name in OF_MODEL}
PUBLIC |= {
    f"Dataset.{name}": function_of(own)
    for name, own in vars(Dataset).items()
    if not name.startswith("_") and inspect.isfunction(function_of(own))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = vars(inspect.getmodule(PUBLIC[name])) | EXPORTED | {"np": np, "pd": pd}
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[name]), names, name, name, 0)
    flags, said = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE, []
    failed, _ = doctest.DocTestRunner(optionflags=flags).run(test, out=said.append)
    assert not failed, "".join(said)
    assert any(example.want for example in test.examples)


@pytest.mark.parametrize("name", [name for name in PUBLIC if inspect.isfunction(PUBLIC[name])])
def test_every_parameter_is_described(name):
    section = inspect.getdoc(PUBLIC[name]).partition("Parameters\n")[2]
    section = re.split(r"\n\w+\n-+\n", section)[0]  # up to the next heading
    headings = [line for line in section.splitlines()[1:] if line and not line.startswith(" ")]
    described = {
        word.strip("*") for line in headings for word in line.partition(" : ")[0].split(", ")
    }
    assert described == inspect.signature(PUBLIC[name]).parameters.keys() - {"self"}


def test_type_checkers_are_told_that_the_package_is_typed():
    assert (Path(analytics.__file__).parent / "py.typed").exists()
