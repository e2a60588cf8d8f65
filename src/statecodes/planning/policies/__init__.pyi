from .choices import NONE as NONE
from .objectives import outcome_table as outcome_table
from .objectives import reach_goals as reach_goals
from .policy import Policy as Policy
from .policy import check_discount as check_discount
from .policy import solve as solve
