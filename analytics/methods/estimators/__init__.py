"""A user's scikit-learn estimator as a method.

It has no key in the registry, so no page, file or stored Run can name it. Only Python's `fit` can.
"""
