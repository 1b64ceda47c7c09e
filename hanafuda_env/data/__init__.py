"""Match records as pandas DataFrames, and people's matches as records."""
