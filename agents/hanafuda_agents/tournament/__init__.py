"""The arena: a round robin in fixed chunks of matches, its records and its statistics."""
