"""The `hanafuda` command and the terminal table. The command line is the public interface."""
