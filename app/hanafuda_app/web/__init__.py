"""`hanafuda serve`: the table in the browser. docs/reference/server.md describes its routes and messages."""
