#!/bin/sh
# Double-click this on macOS to open Chalkfit. Arguments go to scripts/start.py.

# Python is tried, since Apple's python3 may be only an offer to install its developer tools.
if python3 -c "" 2>/dev/null; then
    python3 "$(dirname "$0")/scripts/start.py" "$@" && exit
else
    echo "Chalkfit needs Python. Get Python 3.13 from python.org, then double-click this file again."
fi
echo "Press Return to close."
read -r _
exit 1
