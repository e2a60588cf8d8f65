from .choices import NONE as NONE
from .objectives import option_policy as option_policy
from .objectives import outcome_table as outcome_table
from .policy import Policy as Policy
from .policy import check_discount as check_discount
from .policy import solve as solve
