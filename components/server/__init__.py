"""HTTP: listening, access, the current user, uploads and downloads. Start at `flask_app.py`."""
