"""Showing a match in the terminal, and reading what a person types."""
