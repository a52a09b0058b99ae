import re
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.write_options import PAGE, page

ROOT = Path(__file__).parent.parent
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def python_blocks(name):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text("utf-8"), re.S)


def test_the_options_page_is_current():
    assert PAGE.read_text("utf-8") == page(), "run python -m scripts.write_options"


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_lead_somewhere(doc):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", doc.read_text("utf-8"))
    assert [link for link in links if not (doc.parent / link).exists()] == []


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_named_paths_exist(doc):
    folders = "analytics|assets|benchmarks|components|pages|scripts|tests"
    paths = re.findall(rf"`((?:{folders})/[\w/.]+)`", doc.read_text("utf-8"))
    assert [path for path in paths if not (ROOT / path).exists() and "centroids" not in path] == []


def test_the_textbook_versions_are_all_listed_beside_their_fast_ones():
    rows = re.findall(
        r"\| `(\w+/\w+\.py)` \| (`.+`) \|", (ROOT / "docs/architecture.md").read_text("utf-8")
    )
    textbook = (ROOT / "analytics/teaching/textbook").glob("*/[a-z]*.py")
    assert {name for name, _ in rows} == {f"{path.parent.name}/{path.name}" for path in textbook}
    fast = [path for _, paths in rows for path in re.findall("`(.+?)`", paths)]
    assert [path for path in fast if not (ROOT / "analytics" / path).exists()] == []


def test_the_documented_method_passes_the_contract(tmp_path):
    (package := tmp_path / "centroids").mkdir()
    for name, code in zip(
        ("__init__.py", "nearest.py"), python_blocks("add-a-method.md"), strict=True
    ):
        (package / name).write_text(code)
    script = (
        f"import sys, pytest, analytics.methods as family; family.__path__.append({str(tmp_path)!r});"
        "sys.exit(pytest.main(['-q', 'tests/methods/test_contract.py', '-k', 'centroid']))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_tables_page_runs():
    names = {}
    exec(python_blocks("tables.md")[0], names)
    assert "recency" in [variable.name for variable in names["model"].inputs]


def test_the_python_page_runs():
    names = {}
    exec(python_blocks("python.md")[0], names)
    assert "Rules" in names["tree"].tables


def test_the_tuning_page_runs():
    names = {}
    exec(python_blocks("tuning.md")[0], names)
    assert names["depths"].simplest["max_depth"] <= names["depths"].best["max_depth"]


def test_the_explaining_page_runs():
    names = {}
    exec(python_blocks("explaining.md")[0], names)
    predicted = names["model"].predict(names["data"].frame.head())
    column = f"p_{names['values'].attrs['class']}"
    assert list(names["values"].sum(axis=1)) == pytest.approx(list(predicted[column]))


def test_the_decisions_page_runs():
    names = {}
    exec(python_blocks("decisions.md")[0], names)
    assert 0 < names["model"].rule.cutoff < 0.5
