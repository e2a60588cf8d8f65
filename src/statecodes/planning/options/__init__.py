"""Options that lead from cluster to cluster, and their wrapper for Gymnasium."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
