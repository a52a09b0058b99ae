"""Set up what Chalkfit needs and open it. Arguments go to app.py."""

import sys

if sys.version_info < (3, 8):  # noqa: UP036, since such a Python cannot even read the next file
    sys.exit("This Python is too old for Chalkfit. Get Python 3.13 from python.org.")

from environment import ROOT, install, run

if __name__ == "__main__":
    install("requirements.txt")
    sys.exit(run(str(ROOT / "app.py"), "--compile-first", *sys.argv[1:]))
