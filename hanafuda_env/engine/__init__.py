"""The compiled core that all games share. Nothing in here checks its arguments or is public."""
