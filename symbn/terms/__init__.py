"""Terms, and what can be done with them without a model."""
