"""The environments: PettingZoo's AEC, and the self-play batch."""
