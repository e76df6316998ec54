"""Copies of a sheet with new numbers, their answer key, and their questions for Moodle."""
