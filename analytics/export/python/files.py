"""An analysis as a script or a notebook, and as a ZIP of either with its data."""

import io
import zipfile
from textwrap import fill

from analytics.export.python.analysis import Analysis
from analytics.export.script import notebook_of
from analytics.pycode import WIDTH, Script

SCRIPT, NOTEBOOK = "analysis.py", "analysis.ipynb"
ON_PYPI = {"sklearn": "scikit-learn", "analytics": "path/to/chalkfit"}


def introduction(code: Script) -> str:
    """Only our own words and titles, since a docstring or Markdown would act on a user's."""
    agreement = (
        "It gives the figures that Chalkfit shows."
        if code.is_exact
        else "Its figures differ a little from Chalkfit's, and the comments say why."
    )
    packages = " ".join(ON_PYPI.get(name, name) for name in (*code.packages, "pyarrow"))
    advice = "Keep it in one folder with its data, and work in that folder. It needs:"
    paragraph = fill(f"{agreement} {advice}", WIDTH)
    return f"{code.title}, in Python.\n\n{paragraph}\n\n    pip install {packages}\n"


def script(code: Script) -> str:
    parts = (f"# %% {title}\n{text}" for title, text in code.cells)
    return "\n\n".join([f'"""{introduction(code)}"""', code.import_lines, *parts]) + "\n"


def written(analysis: Analysis, name: str | None = None) -> str | bytes:
    """The script as text or, given a file's name, a ZIP of that file and the data."""
    code, file = analysis.code, io.BytesIO()
    if name is None:
        return script(code)
    text = {
        SCRIPT: script(code),
        NOTEBOOK: notebook_of(introduction(code), code.import_lines, code.cells),
    }
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, text[name])
        for table, frame in analysis.tables.items():
            archive.writestr(table, frame.to_parquet(index=False))
    return file.getvalue()
