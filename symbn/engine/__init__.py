"""Exact values, fast, with no steps."""
