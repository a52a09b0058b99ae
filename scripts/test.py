"""Set up what the checks need and run them. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from environment import ROOT, install, run

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
# conftest.py chooses the instructions that kernels are compiled to.
WARM = (
    "import tests.conftest; from analytics.jobs.warmup import is_warm, warm; is_warm() or warm({})"
)
# In file order the slow browser tests come early, so that the two workers finish together.
TWO_AT_ONCE = ("-n", "2", "--dist", "loadfile", "--no-loadscope-reorder")
CHECKS = (
    ("-c", WARM.format(False)),
    ("-m", "ruff", "check"),
    ("-m", "ruff", "format", "--check"),
    ("-m", "mypy"),
    ("-c", "from importlinter.cli import lint_imports_command as lint; lint()"),
    ("-c", WARM.format(True)),
)


def find_chromium() -> str:
    def on_path() -> str | None:
        return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)

    if not on_path() and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.call(["apt-get", "update", "-qq"])
        subprocess.call(["apt-get", "install", "-y", "-qq", "chromium"])
    return on_path() or sys.exit(
        "The browser tests need Chromium. Install it (Debian: sudo apt-get install chromium), "
        "or set CHROMIUM to the path of Chrome or Chromium."
    )


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        chromium = pool.submit(find_chromium)
        install("requirements.txt", "requirements-dev.txt")
        os.environ["CHROMIUM"] = chromium.result()
        # Kernels compile beside the static checks, so that no test or server has to wait for them.
        failures = list(pool.map(lambda check: run(*check, folder=ROOT), CHECKS))
    failures.append(run("-m", "pytest", "-q", *TWO_AT_ONCE, *sys.argv[1:], folder=ROOT))
    sys.exit(any(failures))
