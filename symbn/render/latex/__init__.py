"""Documents and formulas as LaTeX."""
