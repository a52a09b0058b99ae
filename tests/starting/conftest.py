import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from scripts import environment

APP = (
    "import sys, tiny; print('Opened', tiny.VERSION, sys.argv[1:]); sys.exit('--fail' in sys.argv)"
)


class Checkout:
    """The real start scripts and uv, with an app of one line and an index of tiny packages."""

    def __init__(self, folder):
        self.root, self.index = folder / "Mes données (été)", folder / "index"
        self.venv = self.root / ".venv"
        self.python = self.root / environment.PYTHON.relative_to(environment.ROOT)
        self.uv = self.root / environment.UV.relative_to(environment.ROOT)
        shutil.copytree(environment.ROOT / "scripts", self.root / "scripts")
        self.uv.parent.mkdir(parents=True)
        shutil.copy(environment.UV, self.uv)
        (self.root / "app.py").write_text(APP)
        self.require("tiny==1")
        for name, version in (("pip", 1), ("tiny", 1), ("tiny", 2)):
            self.publish(name, version)
        self.settings = {
            **{
                key: value
                for key, value in os.environ.items()
                if not key.startswith(("PIP_", "UV_"))
            },
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": self.index.as_uri(),
            "PIP_RETRIES": "0",
            "UV_HTTP_RETRIES": "0",
            "UV_CACHE_DIR": str(folder / "cache"),
            "UV_PYTHON_DOWNLOADS": "never",
        }

    def require(self, pin):
        (self.root / "requirements.txt").write_text(pin)

    def publish(self, name, version, tag="py3-none-any"):
        (folder := self.index / name).mkdir(parents=True, exist_ok=True)
        info = f"{name}-{version}.dist-info"
        with ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
            # Sizes differ, or Python would trust bytecode that was compiled in the same second.
            wheel.writestr(f"{name}.py", f"VERSION = {version}" + "\n" * version)
            wheel.writestr(
                f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
            )
            wheel.writestr(
                f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}"
            )
            wheel.writestr(f"{info}/RECORD", f"{name}.py,,\n{info}/METADATA,,\n{info}/WHEEL,,\n")
        links = (f'<a href="{path.name}">{path.name}</a>' for path in folder.glob("*.whl"))
        (folder / "index.html").write_text("".join(links))

    def run(self, *command, **settings):
        """All that the command prints. Its exit status is kept in `status`."""
        done = subprocess.run(
            command,
            env=self.settings | settings,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        self.status = done.returncode
        return done.stdout

    def start(self, python=sys.executable, **settings):
        return self.run(python, self.root / "scripts/start.py", **settings)


@pytest.fixture
def checkout(tmp_path):
    environment.fetch_uv()
    made = Checkout(tmp_path)
    yield made
    shutil.rmtree(made.root)  # uv is large
