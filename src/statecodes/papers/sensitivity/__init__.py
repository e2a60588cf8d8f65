"""How the verdicts change with the reading of the equations, the seed and the protocol."""
