"""Things to do with a fitted model. Each module has `controls(entry)` and its own callbacks."""
