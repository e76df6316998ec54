"""Exact arithmetic, shared by the engine and the checker. No other package imports flint."""
