"""The pictures that a student handles on the Learn tabs. `stage/play.py` says what a play is."""
