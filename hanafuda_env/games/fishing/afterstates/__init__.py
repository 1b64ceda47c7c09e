"""What the fishing games' afterstates share. They are part of observation version 1, and so never change.

A game lists its `moves`, and `rows` writes a row for each: the `codes` that all these games have, from the
`places` where the move leaves the cards, and then the game's own.

With more than two sides, the codes single out the *rival*: the other side with the highest score as the round
began, or of equals the one that moves next. The remaining sides are the *others*.
"""
