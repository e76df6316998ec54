"""Networks: immutable, and valid once built."""
