"""The planners that users can ask for."""

SHORTEST = "shortest"  # the default, which needs no clusters

# The paper's, each with the model whose clusters suit it.
PLANNERS = {
    "explore": "subg",
    "two_level": "struc",
    "climb": "goal",
    "corridor": "path",
    "tour": "multig",
}
