"""The decisions of the bots and of master, written once for all games. It imports no agent."""
