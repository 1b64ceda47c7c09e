"""Compiled helpers that suit any game."""
