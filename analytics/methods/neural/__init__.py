"""Neural networks: the multilayer perceptron and the radial basis function network."""

METHODS = {"mlp": "mlp:Mlp", "rbf_network": "rbf:RbfNetwork"}
