"""Long work: its progress bar, and running it on a Ray cluster."""
