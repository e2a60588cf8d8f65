"""From a log of sensors to a controller: the one place where the two methods meet.

`controller.Controller` is the way in, and `learning` runs the steps in order. `log` and `actions`
check the input, and `history` finds the state in it. `cells` maps the problem. `candidates` holds
the designs that may act, and `judge` tries them on episodes that they did not see. `evaluation`
scores the result in a Gymnasium environment.
"""
