"""An analysis as a script or a notebook, and as a ZIP of either with its data."""

import io
import zipfile
from textwrap import fill

from analytics.export.python.analysis import Analysis
from analytics.export.script import as_docstring, how_to_run, notebook_of
from analytics.pycode import WIDTH, Script

SCRIPT, NOTEBOOK = "analysis.py", "analysis.ipynb"
VERSION_CHECK = """

if int(pd.__version__.split(".")[0]) < 3:  # which would turn a gap in text into the word "nan"
    raise SystemExit('This needs pandas 3. Run: pip install "pandas>=3"')"""
ON_PYPI = {"pandas": '"pandas>=3"', "sklearn": "scikit-learn"}


def introduction(code: Script, name: str) -> str:
    """Only our own words and titles, since a docstring or Markdown would act on a user's."""
    agreement = (
        "It gives the figures that Chalkfit shows."
        if code.is_exact
        else "Its figures may differ from Chalkfit's, and the comments say why."
    )
    paragraph = fill(f"{agreement} Keep it in one folder with its data, and work there.", WIDTH)
    packages = " ".join(ON_PYPI.get(own, own) for own in (*code.packages, "pyarrow"))
    setting_up = f"It needs these packages:\n\n    pip install {packages}\n"
    if "analytics" in code.packages:
        setting_up = how_to_run(name)
    return f"{code.title}, in Python.\n\n{paragraph}\n\n{setting_up}"


def script(code: Script) -> str:
    parts = (f"# %% {title}\n{text}" for title, text in code.cells)
    return "\n\n".join([as_docstring(introduction(code, SCRIPT)), _imports(code), *parts]) + "\n"


def written(analysis: Analysis, name: str | None = None) -> str | bytes:
    """The script as text or, given a file's name, a ZIP of that file and the data."""
    code, file = analysis.code, io.BytesIO()
    if name is None:
        return script(code)
    write = {SCRIPT: script, NOTEBOOK: _notebook}[name]
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, write(code))
        for table, frame in analysis.tables.items():
            archive.writestr(table, frame.to_parquet(index=False))
    return file.getvalue()


def _notebook(code: Script) -> str:
    return notebook_of(introduction(code, NOTEBOOK), _imports(code), code.cells)


def _imports(code: Script) -> str:
    return code.import_lines + VERSION_CHECK * code.changes_rows
