from .hierarchy import find_hierarchy as find_hierarchy
