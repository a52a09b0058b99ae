"""The forecasting methods, which take a table of rows to one fitted model for each series.

`procedure.py` drives the steps: `periods.py` places the rows in time, `series.py` builds each
series, and a method in `methods.py` chooses its model.
"""

METHODS = {
    "auto_forecast": "methods:AutoForecast",
    "smoothing": "methods:Smoothing",
    "arima": "methods:Arima",
    "theta": "methods:Theta",
    "combination": "methods:Combination",
}
