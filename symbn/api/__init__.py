"""The Python interface. `symbn` exports its public names."""
