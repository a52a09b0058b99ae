"""Ridge, lasso and elastic net, for linear and logistic regression."""
