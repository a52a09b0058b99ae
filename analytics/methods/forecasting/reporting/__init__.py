"""What a forecast shows: its tables, sentences and charts."""
