"""Small games of Koi-Koi, solved and evaluated exactly. docs/reference/solving.md describes it."""
