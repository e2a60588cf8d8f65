"""Finding the state: angles, set points, dead time, missing speeds and what else counts."""
