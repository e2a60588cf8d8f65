"""The ways in which the paper's equations can be read, where its text leaves them open."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from statecodes.checks import check_positive
from statecodes.clustering.kernels import embedded_kernel
from statecodes.clustering.models import Embedding

# Keeps exp(P / λ) within what the sampler takes.
_LARGEST_EXPONENT = 100.0


@dataclass(frozen=True)
class EquationReading:
    """One reading of Eq. 6 and 16. The defaults are those of the rest of the package."""

    bits_per_move: float = 1
    """The length of a move's instruction. Each bit halves the weight of a route."""
    last_degree: bool = False
    """Whether a route is also divided by the degree of the state in which it ends."""
    returning_routes: bool = False
    """Whether a route may pass its end state once, and come back to it."""
    z: Literal["row", "largest", "lowest"] = "row"
    """Eq. 16's Z. It makes 1 the similarity of each state's nearest other, or of the nearest pair
    of all, or of two states with P = 0. The last is Z = exp(-1 / λ)."""
    hops: bool = False
    """The null model: in place of the sum over routes, 6 to the power of minus the distance."""

    def __post_init__(self) -> None:
        check_positive("bits_per_move", self.bits_per_move)

    def kernel(self, embedding: Embedding, kernel: str, scale: float | None) -> np.ndarray:
        """Return `embedded_kernel`, with this reading of Eq. 16's Z."""
        if embedding.log_joint is None or kernel != "L" or self.z == "row" or scale is None:
            return embedded_kernel(embedding, kernel, scale)
        joint = np.exp(embedding.log_joint)
        np.fill_diagonal(joint, 0)
        level = joint.max() if self.z == "largest" else 0
        similarity = np.exp(np.minimum((joint - level) / scale, _LARGEST_EXPONENT))
        similarity[np.isneginf(embedding.log_joint)] = 0
        np.fill_diagonal(similarity, 1)
        return similarity


HOPS = EquationReading(hops=True)
