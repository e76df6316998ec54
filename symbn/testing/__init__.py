"""Hypothesis strategies and assertions, for testing claims and inference code against exact answers."""
