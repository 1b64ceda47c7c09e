"""Gardening's afterstates, which are part of observation version 1 and so never change.

An afterstate is the position that a legal action leads to, as far as the mover can foresee it. An action that
only begins a planting has one for each planting that it can become. Shelving a card includes its effect, with
the choice that looks best. A planting that completes a month wins the round, so its row has only that gain.

All the opponents are taken as one, and called "they". `places` works out where an action leaves the cards,
`codebook` declares the codes, and `rows` writes them.
"""
