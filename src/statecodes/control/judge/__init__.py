"""Trying the candidates beside the logger, in models of episodes that they did not see."""
