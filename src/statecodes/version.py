"""The installed version, which takes a moment to look up and so has a module of its own."""

from importlib.metadata import version

__version__ = version("statecodes")
