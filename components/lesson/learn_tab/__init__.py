"""A lesson's Learn tab. Start at `tab.py`; the scripts in `assets/scripts/stage` bring it to life."""
