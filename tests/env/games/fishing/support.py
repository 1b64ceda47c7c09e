"""Deals and positions for the tests of Go-Stop, Sakura and Hachi-hachi."""

import random
from collections import Counter

from hanafuda_env import Game
from hanafuda_env.core.registry import find_game


def dealt(game, hands, field=(), stock=(), *, seed=0, dealer=0, rounds=2, **options):
    """A match whose first deal has these cards, `stock` on top. Further field cards match no named one."""
    hand_size, field_size = find_game(game).deal_sizes(len(hands))
    named, rng = [*field, *stock, *(one for hand in hands for one in hand)], random.Random(seed)
    months = {one // 4 for one in named}
    while True:
        rest = sorted(set(range(48)) - set(named), key=lambda _: rng.random())
        lying = [*field, *(one for one in rest if one // 4 not in months and one % 4 > 1)][:field_size]
        rest = [one for one in rest if one not in lying]
        filled = [[*hand, *(rest.pop() for _ in range(hand_size - len(hand)))] for hand in hands]
        zones = zip([lying, *filled], [field, *hands], strict=True)
        if all(whole_months(zone) == whole_months(given) for zone, given in zones):
            deal = {"dealer": dealer, "hands": filled, "field": lying, "stock": [*stock, *rest]}
            return Game(game, options, len(hands), rounds, seed, deals=[deal])


def whole_months(cards):
    return {month for month, count in Counter(one // 4 for one in cards).items() if count == 4}


def told(game, *kinds):
    """The events of these kinds, as (kind, seat, points)."""
    return [(event.kind, event.seat, event.points) for event in game.events(0) if event.kind in kinds]


def ending(game):
    return next((event.name, event.seat) for event in game.events(0) if event.kind == "end")


def zones(game):
    return [set(zone) for zone in (game.field, *game.hands, *game.captures)]
