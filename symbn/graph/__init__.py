"""Algorithms on directed acyclic graphs. A graph is given by a function from a variable to its parents."""
