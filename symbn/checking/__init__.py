"""Checking written work: reading it, judging each line by its meaning, and naming the likely slip."""
