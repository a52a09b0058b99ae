"""Dash pieces that the pages share."""
