"""How much of a result was luck: control variates in the manner of AIVAT."""
