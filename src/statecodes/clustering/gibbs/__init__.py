"""The paper's Gibbs sampler (Eq. 19-25), and the clusters that its chains agree on."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
