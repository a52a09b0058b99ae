"""Looking at the data without changing it: the audit, charts and listings."""
