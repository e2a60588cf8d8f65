"""Options that lead out of clusters and across them, and their wrapper for Gymnasium."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
