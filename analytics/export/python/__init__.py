"""Show the code: an analysis as plain Python, with the usual libraries in place of Chalkfit."""
