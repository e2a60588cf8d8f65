"""A user's rows made ready for a fit: scaled, and dealt into folds."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
