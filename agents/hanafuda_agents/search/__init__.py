"""The bots' compiled decisions, written once over the engine's interface."""
