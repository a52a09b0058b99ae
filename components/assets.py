"""Where the static files are: ours, and those of the installed Bootstrap and plotly."""

from importlib.util import find_spec
from pathlib import Path

ASSETS = Path(__file__).parents[1] / "assets"
VENDORS = {
    "bootstrap": ("flask_bootstrap", "static/bootstrap5"),
    "plotly": ("plotly", "package_data"),
}


def vendor_folder(name: str) -> Path:
    package, folder = VENDORS[name]
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / folder
