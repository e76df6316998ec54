"""Most probable explanations."""
