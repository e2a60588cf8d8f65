"""One `Planner` in several threads, and after Ctrl-C."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import networkx as nx
import numpy as np
import pytest

from statecodes import Planner

SIDE = 12


@pytest.fixture
def planner():
    grid = nx.grid_2d_graph(SIDE, SIDE)
    nx.set_edge_attributes(grid, 2, "cost")
    return Planner(grid, [(row // 4, col // 4) for row, col in grid])


def check(plan, start, goal):
    route = plan(start, goal)
    assert (route.states[0], route.states[-1]) == (start, goal)
    assert route.cost == 2 * np.abs(np.subtract(start, goal)).sum()


def test_threads_get_their_own_routes(planner):
    pairs = np.random.default_rng(0).integers(SIDE, size=(900, 2, 2)).tolist()
    plans = [planner.shortest, planner.two_level, planner.climb] * 300
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            ends = ([tuple(pair[end]) for pair in pairs] for end in (0, 1))
            list(pool.map(check, plans, *ends))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("name", ["shortest", "two_level"])
def test_an_interrupt_on_any_line_of_a_search_leaves_no_trace(planner, name):
    plan, earlier = getattr(planner, name), sys.gettrace()
    check(plan, (0, 0), (0, 1))
    for fatal in count():
        lines = count()

        def interrupt(frame, event, _, fatal=fatal, lines=lines):
            if frame.f_code.co_name != "cheapest":
                return None
            if event == "line" and next(lines) == fatal:
                raise KeyboardInterrupt
            return interrupt

        sys.settrace(interrupt)
        with suppress(KeyboardInterrupt):
            plan((0, 0), (0, 2))
        sys.settrace(earlier)
        check(plan, (0, 0), (0, 3))
        check(plan, (0, 1), (0, 11))
        if next(lines) <= fatal:
            break
    assert fatal > 10
