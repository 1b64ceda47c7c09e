"""One match (Game, View and Record), and what a game must supply. It imports no game."""
