"""The path table (Eq. 6) under each reading, and the count of hops that stands in as a null."""

import numpy as np

from statecodes.papers.gecrp.readings import EquationReading
from statecodes.papers.scenarios import count_moves
from statecodes.paths.steps import path_steps
from statecodes.paths.table import weigh_steps
from statecodes.paths.weights import PathTable, check_table_size
from statecodes.spaces.space import Space

# What a move out of a state with three neighbours costs in Eq. 6.
_HOP_FACTOR = 6


def table_under(reading: EquationReading, space: Space, method: str = "auto") -> PathTable:
    """Return ln W. The route without a move has the weight 1 in every reading, as in the paper."""
    check_table_size(len(space))
    if reading.hops:
        hops = count_moves(space, list(range(len(space))))
        return PathTable(space.states, -np.log(_HOP_FACTOR) * hops, "exact")
    steps = path_steps(space)
    log_inverse_degree = steps.log_leave + np.log(2)
    steps = steps._replace(log_leave=steps.log_leave - (reading.bits_per_move - 1) * np.log(2))
    table = weigh_steps(space, steps, method).table()
    if reading.last_degree:
        table.log_weight += log_inverse_degree * ~np.eye(len(space), dtype=bool)
    if reading.returning_routes:
        from statecodes.papers.gecrp.returning import returning_weights

        # Such a route has left its end state once, and so has been divided by that degree already.
        with np.errstate(divide="ignore"):
            log_returning = np.log(returning_weights(space.name, steps))
        table.log_weight = np.logaddexp(table.log_weight, log_returning)
    return table
