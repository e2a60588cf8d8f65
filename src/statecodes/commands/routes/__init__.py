"""The parts of `statecodes plan`."""
