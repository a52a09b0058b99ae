"""A Report as HTML: charts, tables, views and documents. Start at `report.py`."""
