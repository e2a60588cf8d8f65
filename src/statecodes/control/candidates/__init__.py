"""The designs that may act. Each turns a `Window` of recent steps into an action."""
