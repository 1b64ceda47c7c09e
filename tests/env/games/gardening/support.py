import numpy as np

from hanafuda_env import View
from hanafuda_env.cards import card_list, to_bits

END, PLANT, NEXT, SECOND, THIRD = range(48, 53)
# Plains of different months, to make up hands with. No test names them.
FILLERS = [2, 6, 10, 22, 26, 34, 38, 46, 3, 7, 11, 23, 27, 35, 39, 47, 45, 43, 30, 31, 14, 15]


def position(
    hand, *, size=6, others=((),), sizes=None, gardens=(), shelves=(), stock=None, top=(), rules=None
):
    """Seat 0 has drawn. `top` begins the stock; with `stock`, the rest is on the last shelf."""
    players = 1 + len(others)
    hands = [list(card_list(cards)) for cards in (hand, *others)]
    gardens, shelves = (
        [list(card_list(one)) for one in (*zone, *[()] * (players - len(zone)))]
        for zone in (gardens, shelves)
    )
    first = list(card_list(top if stock is None else stock))
    used = {*first, *(one for cards in hands + gardens + shelves for one in cards)}
    spare = [one for one in FILLERS if one not in used]
    for cards, wanted in zip(hands, [size, *(sizes or [5] * len(others))], strict=True):
        cards += [spare.pop(0) for _ in range(wanted - len(cards))]
    rest = sorted(set(range(48)).difference(used, *hands))
    (first if stock is None else shelves[-1]).extend(rest)
    parts = {"gardens": gardens, "shelves": shelves, "hand_sizes": [*map(len, hands)]}
    game = View.from_cards("gardening", rules, players, hand=hands[0], **parts).sample(0)
    game.states["hands"][0, :players] = [*map(to_bits, hands)]
    game.states["deck"][0, 48 - len(first) :] = np.array(first, np.uint8)
    return game


def reachable_plantings(game):
    """Each set of cards that `plant` and what follows it can plant, with the game after it."""
    found, waiting = {}, [(game, PLANT)] if PLANT in game.legal_actions() else []
    while waiting:
        before, action = waiting.pop()
        (after := before.clone()).step(action)
        if after.phase == "plant":
            assert len(after.legal_actions()) > 1
            waiting += [(after, one) for one in after.legal_actions()]
        else:
            found[frozenset(game.hands[game.player]) - set(after.hands[game.player])] = after
    return found
