"""The formulas that users type, to derive a field or select rows."""
