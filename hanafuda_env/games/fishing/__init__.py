"""What the fishing games share: those in which a card captures from the field by month.

Apart from `matching`, the modules have the names that a game's have. Most of them are for a game whose state
comes from `state.state_dtype`, in which each turn plays from the hand and then turns a stock card: Go-Stop,
Sakura and Hachi-hachi. Koi-Koi and Blumenkönig take single parts.
"""
