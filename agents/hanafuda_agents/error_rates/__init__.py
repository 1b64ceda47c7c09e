"""Error rates: what an agent's moves lose on the shipped Koi-Koi positions, whose actions are rolled out."""
