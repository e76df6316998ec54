"""Graphs and plots. Each is laid out once, as a `Scene`, which TikZ, SVG and DOT then print."""
