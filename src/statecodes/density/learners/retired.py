"""Parts that stored models of version 2 may hold. The default model no longer fits them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from statecodes.density.kernels import Array
from statecodes.density.learners.blending import Blend
from statecodes.density.learners.ridge import NormalScores
from statecodes.density.mixture import Part


@dataclass(frozen=True)
class Networks:
    """Mixture density networks of three Gaussians. The first axis of a layer is the network."""

    normal_scores: NormalScores
    layers: Sequence[Array]
    offset: Array
    scale: Array

    def parts(self, X: Array) -> list[Part]:
        top, layers = self.normal_scores(X[:, : len(self.normal_scores.knots)]).T, self.layers
        for depth in (0, 2, 4):
            top = layers[depth] @ (np.tanh(top) if depth else top) + layers[depth + 1]
        log_weights = log_softmax(top[:, :3].clip(-20, 20), axis=1) - np.log(len(top))
        means, logs = top[:, 3:].reshape(len(top), 2, 3, -1, len(X)).mT.swapaxes(0, 1)
        means = self.offset + self.scale * means
        widths = self.scale * (0.02 + np.exp(logs.clip(-15, 3)))
        origin, unit = np.zeros((1, len(self.scale))), np.eye(len(self.scale))
        return [
            Part(log_weights[each][:, None], origin, unit, means[each], widths[each])
            for each in np.ndindex(len(top), 3)
        ]

    def __call__(self, X: Array) -> Array:
        return np.sum([part.weights * part.shift for part in self.parts(X)], axis=0)


@dataclass(frozen=True)
class Spread:
    """The factor by which a row's residuals are larger than usual: the exponential of a blend."""

    logarithm: Blend
    limits: Array

    def __call__(self, X: Array) -> Array:
        return np.exp(np.clip(self.logarithm(X), *self.limits))
