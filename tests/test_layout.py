"""The code stays easy to find one's way in."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = ("analytics", "components", "data", "pages")
MAX_MODULES = 15


def modules(*folders):
    return [path for folder in folders for path in (ROOT / folder).rglob("*.py")]


def test_no_folder_is_crowded():
    found = modules(*PACKAGES, "benchmarks", "tests")
    counts = Counter(path.parent for path in found if path.name != "__init__.py")
    assert {folder: n for folder, n in counts.items() if n > MAX_MODULES} == {}


def test_each_class_name_has_one_meaning():
    names = Counter(
        node.name
        for path in modules(*PACKAGES)
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, n in names.items() if n > 1] == []


def test_a_textbook_version_fits_on_a_page():
    paths = modules("analytics/teaching/textbook")
    assert [path.name for path in paths if len(path.read_text("utf-8").splitlines()) > 60] == []
