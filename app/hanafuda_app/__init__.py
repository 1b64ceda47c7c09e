"""The `hanafuda` command, and the tables for terminal and browser. The command line and routes are public."""

import hanafuda_compat  # noqa: F401 (keeps earlier releases' module paths)
