"""Koi-Koi's afterstates, which are part of observation version 1 and so never change.

An afterstate is the position that a legal action leaves, before any hidden card shows. A play or a pick has
made its capture, but the stock card is not yet turned. A koi-koi call has been counted. A stop ends the
round, so its row has only the points that it gains.

`codebook` declares the codes, and `rows` writes them, with the help of `places` (where the cards lie),
`threats` (which cards would raise a yaku total) and `stakes` (what a stop would do to the match).
The codes that nearly every move changes are worked out for several rows at once, a row in each lane.
"""
