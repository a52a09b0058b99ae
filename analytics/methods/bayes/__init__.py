"""Bayesian networks, from naive Bayes to the Markov blanket."""

METHODS = {"bayes_net": "methods:BayesNet", "naive_bayes": "methods:NaiveBayes"}
