"""Forecasts one series: `smoothing.py` and `arima.py` fit it, and `forecaster.py` uses the fit."""
