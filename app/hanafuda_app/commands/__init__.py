"""The subcommands of `hanafuda`, a file each."""
