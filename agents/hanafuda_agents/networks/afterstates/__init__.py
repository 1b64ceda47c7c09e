"""The `afterstates` network, which forecasts the round after each action. docs/agents.md explains it."""
