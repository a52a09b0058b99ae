#!/bin/sh
# Double-click this on macOS to open Chalkfit for a class.
exec "$(dirname "$0")/Start Chalkfit.command" --class "$@"
