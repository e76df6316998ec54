"""The one grammar for models, questions and expressions."""
