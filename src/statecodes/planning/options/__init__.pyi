from .cluster_options import Option as Option
from .cluster_options import OptionSet as OptionSet
from .cluster_options import find_options as find_options
from .wrapper import OptionWrapper as OptionWrapper
