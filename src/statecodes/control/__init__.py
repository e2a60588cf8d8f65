"""From a log of sensors to a controller: the one place where the two methods meet.

`controller.Controller` is the way in, and `learning` runs the steps in order. `log` and `actions`
check the input. `coordinates` and `relevance` find the few directions that matter, and `model`
learns how they move. `cells` and `abstraction` turn that into a state space, `regions` clusters it,
and `lookahead` acts on its values. `diagnosis` and `warning_rules` say how far the result can be
trusted, and `evaluation` scores it in a Gymnasium environment.
"""
