"""The subcommands of `hanafuda`, a file each.

`hanafuda --help` imports all of them. To keep it quick, a file imports only Typer, the standard library and
`common.options` at its top, and the rest inside its functions.
"""
