from .exploration import Options as Options
from .hierarchy import Hierarchy as Hierarchy
from .planner import NoRouteError as NoRouteError
from .planner import Planner as Planner
from .planner import uncertainty as uncertainty
from .search import Route as Route
from .search import cheapest_route as cheapest_route
