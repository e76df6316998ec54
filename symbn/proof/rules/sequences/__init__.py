"""Recursions over repeated structure."""
