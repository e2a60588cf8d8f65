"""The P-kernel of Eq. 8 on the moves alone, as what it costs to cut each of them."""

import numpy as np
from scipy.sparse import csr_array

from statecodes.clustering.ladder.potts import Network
from statecodes.paths.detours import HUB_DEGREE, Links, detour_weights, two_way_links
from statecodes.spaces.space import Space

_NO_DETOUR = 0.1
_WEAKEST_LINK = 1e-9
_POWER = 0.5


def space_links(space: Space) -> Links:
    """Return the steps between states, in both directions.

    No path passes through a state that ends the episode, so a row of holes must not tie its two
    banks together. Such a state keeps only its likeliest way in.
    """
    origin, target, chance = space.origins, space.indices, space.step_probabilities
    kept = ~space.terminal[origin] & ~space.terminal[target]
    last = np.flatnonzero(~space.terminal[origin] & space.terminal[target])
    last = last[np.argsort(-chance[last], kind="stable")]
    kept[last[np.unique(target[last], return_index=True)[1]]] = True
    steps = np.maximum(chance[kept] / 2, 1e-30), (origin[kept], target[kept])
    return two_way_links(csr_array(steps, shape=(len(space),) * 2))


def local_network(links: Links) -> Network:
    """Weigh each link by its steps and by the short paths beside it, which a door lacks."""
    origin, target, degree = links.origins(), links.indices, np.diff(links.indptr)
    direct = links.there + links.back
    detours = links.matrix(detour_weights(links))
    ratio = (detours.data + detours.T.tocsr().data) / direct
    usual = np.median(ratio[ratio > 0]) if (ratio > 0).any() else 1.0
    ratio[np.maximum(degree[origin], degree[target]) > HUB_DEGREE] = usual
    joint = direct * ((ratio / usual + _NO_DETOUR) / (1 + _NO_DETOUR)) ** _POWER
    strongest = np.zeros(len(degree))
    np.maximum.at(strongest, origin, joint)
    kernel = joint / np.sqrt(strongest[origin] * strongest[target])
    share = 1 / (1 + np.bincount(origin, kernel, len(degree)))
    return as_network(links, kernel * (share[origin] + share[target]))


def as_network(links: Links, cost: np.ndarray) -> Network:
    """Return the network of single states in which cutting each link has this `cost`."""
    structure = links.indptr.astype(np.uint32), links.indices.astype(np.uint32)
    weight = np.maximum(cost, _WEAKEST_LINK).astype(np.float32)
    return Network(*structure, weight, np.ones(len(links.indptr) - 1))
