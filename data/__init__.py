"""Sample data sets. Each module lists its own in `SAMPLES`."""
