"""Card points and bonuses."""

from hanafuda_env.engine.jit import Array, CompiledRules, compiled, kernel
from hanafuda_env.games.fishing.scoring import card_points, sets_total


@compiled
def round_points(rules: CompiledRules, cards: int) -> int:
    return card_points(cards) + sets_total(rules.sets, cards)


@kernel
def price_captures(rules: Array, cards: int) -> int:
    return round_points(rules[0], cards)
