"""Reports in a Jupyter notebook. The script and styles are here, since the app loads all of `assets`."""
