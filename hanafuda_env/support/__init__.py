"""Helpers that know nothing of cards: errors, files, schemas, seeds and threads."""
