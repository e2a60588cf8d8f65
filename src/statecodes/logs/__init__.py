"""From a table's columns to the steps of a log, by one set of rules for every command."""
