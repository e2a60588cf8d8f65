from .chains import Chains as Chains
from .chains import chain_seeds as chain_seeds
from .chains import run_chains as run_chains
from .chains import sample_partitions as sample_partitions
from .chains import thread_count as thread_count
from .clusters import sample_clusters as sample_clusters
