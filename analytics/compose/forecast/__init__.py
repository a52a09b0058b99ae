"""The forecasting methods. Series are shared out as tasks, so many can run at once."""

METHODS = {
    "auto_forecast": "methods:AutoForecast",
    "smoothing": "methods:Smoothing",
    "arima": "methods:Arima",
}
