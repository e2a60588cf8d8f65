"""The map of the problem: cells, the decision problem between them, and their regions."""
