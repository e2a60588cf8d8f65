"""Nested clusters, from maximising Eq. 26 over a ladder of scales."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
