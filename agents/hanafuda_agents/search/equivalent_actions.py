"""Which actions are the same choice, for comparing one player's move with another's."""

import functools
from collections import defaultdict

from hanafuda_env import Rules, View
from hanafuda_env.cards import DECK

Choice = tuple[int, ...]  # actions that play alike


@functools.lru_cache(maxsize=16)
def _card_keys(rules: Rules) -> dict[int, object]:
    """Equal for the plains of a month, unless a house yaku names one of them and not the other."""
    sets = rules.card_sets()
    plains = (card for card in DECK if card.kind == "plain")
    return {card.id: (card.month, *(card.id in cards for cards in sets)) for card in plains}


def choices(view: View) -> list[Choice]:
    """The legal actions, with the plains of a month as one choice. A move is forced if there is only one."""
    keys = _card_keys(view.rules)
    found: defaultdict[object, list[int]] = defaultdict(list)
    for action in view.legal_actions():
        found[view.equivalence_key(action, keys.get(action, action))].append(action)
    return [tuple(actions) for actions in found.values()]
