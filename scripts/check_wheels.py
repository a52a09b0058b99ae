"""Check with the package index that every pin has a wheel for every supported platform and Python."""

from __future__ import annotations

import subprocess
import sys
from tempfile import TemporaryDirectory

from environment import ROOT, SUPPORTED, UV, WHEELS_ONLY, fetch_uv, uv_settings

# The oldest systems that are supported: macOS 12, and Linux with glibc 2.28.
SYSTEMS = {"windows": "pc-windows-msvc", "darwin": "apple-darwin", "linux": "manylinux_2_28"}
OLDEST_MACOS = {"MACOSX_DEPLOYMENT_TARGET": "12.0"}


def check(folder: str) -> None:
    settings = {**uv_settings(), **OLDEST_MACOS}

    def uv_pip(command: str, version: str, *arguments: str) -> int:
        python = ["--python", sys.executable, "--python-version", version]
        line = [str(UV), "pip", command, "--quiet", *python, *arguments]
        return subprocess.call(line, cwd=folder, env=settings)

    # A lock file lists every wheel of every pin, so the index is asked only once.
    oldest = min(minors[0] for minors in SUPPORTED.values())
    pins = str(ROOT / "requirements.txt")
    if uv_pip("compile", f"3.{oldest}", "--universal", pins, "--output-file", "pylock.toml"):
        sys.exit("uv could not resolve requirements.txt, and says why above.")
    dry_run = ["--dry-run", "--offline", "--target", "empty", *WHEELS_ONLY, "-r", "pylock.toml"]
    for (system, processor), minors in SUPPORTED.items():
        platform = f"{processor}-{SYSTEMS[system]}"
        for minor in minors:
            if uv_pip("install", f"3.{minor}", "--python-platform", platform, *dry_run):
                sys.exit(f"The pins cannot be installed for Python 3.{minor} on {platform}.")
    print("The pins have wheels for every supported platform and Python.")


if __name__ == "__main__":
    fetch_uv()
    with TemporaryDirectory() as folder:
        check(folder)
