"""Turns a table's dates into equally spaced periods.

`time_fields.py` finds the fields that hold each row's time, and `timeline.py` lays the rows out on
a `TimeAxis`. A period's position counts from 0 along the axis; its ordinal counts from 1970.
"""
