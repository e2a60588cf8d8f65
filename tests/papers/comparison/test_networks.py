import numpy as np
import pytest

from statecodes.papers.comparison import networks


def test_the_networks_gradient_is_that_of_its_likelihood():
    rng = np.random.default_rng(0)
    shapes = [(4, 3), (4, 1), (4, 4), (4, 1), (15, 4), (15, 1)]
    layers = [rng.normal(0, 0.5, (1, *shape)) for shape in shapes]
    inputs, outputs = rng.normal(size=(1, 3, 7)), rng.normal(size=(1, 2, 7))
    steps = [1e-6 * rng.normal(size=layer.shape) for layer in layers]

    def loss(sign):
        moved = [layer + sign * step for layer, step in zip(layers, steps, strict=True)]
        return -networks.log_likelihoods(networks._forward(moved, inputs)[-1], outputs).mean()

    gradients = networks.loss_gradients(layers, inputs, outputs)
    assert sum(map(np.vdot, gradients, steps)) == pytest.approx((loss(1) - loss(-1)) / 2, rel=1e-5)
