"""Linear-Gaussian variables."""
