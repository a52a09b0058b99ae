"""Forecasting one series: its time axis, exponential smoothing and ARIMA."""
