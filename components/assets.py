"""Where the static files are: ours, and those of the installed Bootstrap and plotly."""

from importlib.util import find_spec
from pathlib import Path

ASSETS = Path(__file__).parents[1] / "assets"
VENDORS = {
    "bootstrap": ("flask_bootstrap", "static/bootstrap5"),
    "plotly": ("plotly", "package_data"),
}


def bundle(suffix: str) -> bytes:
    """All our scripts ("js") or styles ("css") as one, which a browser loads sooner than fifty."""
    paths = sorted(ASSETS.rglob(f"*.{suffix}"), key=lambda path: (path.parent, path.name))
    return b"\n".join(path.read_bytes() for path in paths)


def vendor_folder(name: str) -> Path:
    package, folder = VENDORS[name]
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / folder
