"""The built-in agents: the bots, a network's agent, the champion, and search on top of a network."""
