"""The forecasting lesson."""
