"""Cox regression for "Show the code", with lifelines and statsmodels."""
