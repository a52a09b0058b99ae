"""A neural network, trained by back-propagation and gradient descent.

Hidden unit j is h_j = tanh(b_j + sum_i w_ij x_i), and the outputs are a regression on the last
hidden layer. `x` is rows by inputs. `y` has a 0/1 column for each class, or one column of numbers.
"""

from collections.abc import Iterator

import numpy as np

from analytics.arrays import Floats

Layers = list[tuple[Floats, Floats]]  # each layer's w (inputs by units) and b


def forward(layers: Layers, x: Floats) -> list[Floats]:
    """The inputs, then each hidden layer's values, then the outputs."""
    h = [x]
    for w, b in layers[:-1]:
        h.append(np.tanh(b + h[-1] @ w))
    w, b = layers[-1]
    outputs = b + h[-1] @ w
    if len(b) > 1:  # softmax turns the sums into probabilities
        outputs = np.exp(outputs) / np.exp(outputs).sum(axis=1, keepdims=True)
    return [*h, outputs]


def backpropagate(layers: Layers, x: Floats, y: Floats, counts: Floats) -> tuple[float, Layers]:
    """The mean loss, and its gradient for every w and b. Row i occurs `counts[i]` times."""
    *h, outputs = forward(layers, x)
    shares = counts[:, None] / counts.sum()
    # Cross-entropy for classes, and half the squared error for a number.
    losses = -y * np.log(outputs) if y.shape[1] > 1 else (outputs - y) ** 2 / 2

    # delta is the loss's derivative in each unit's sum. The chain rule passes it back a layer.
    delta = shares * (outputs - y)
    gradient: Layers = []
    for (w, _), inputs in zip(reversed(layers), reversed(h), strict=True):
        gradient.insert(0, (inputs.T @ delta, delta.sum(axis=0)))
        delta = (delta @ w.T) * (1 - inputs**2)  # tanh' = 1 - tanh²
    return float((shares * losses).sum()), gradient


def train(
    layers: Layers, x: Floats, y: Floats, learning_rate: float, epochs: int
) -> Iterator[tuple[Layers, float]]:
    """From random starting weights, yield the weights and their loss after each epoch."""
    counts = np.ones(len(x))
    loss, gradient = backpropagate(layers, x, y, counts)
    for _ in range(epochs):
        layers = [
            (w - learning_rate * dw, b - learning_rate * db)
            for (w, b), (dw, db) in zip(layers, gradient, strict=True)
        ]
        loss, gradient = backpropagate(layers, x, y, counts)
        yield layers, loss
