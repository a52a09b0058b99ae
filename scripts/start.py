"""Set up what Chalkfit needs and open it. Arguments go to app.py."""

import sys

from environment import ROOT, install, run

if __name__ == "__main__":
    install("requirements.txt")
    sys.exit(run(str(ROOT / "app.py"), "--compile-first", *sys.argv[1:]))
