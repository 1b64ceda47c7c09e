"""Sakura's state, its compiled rules, its card points, and the numbers of its actions, phases and events."""

import numpy as np

from hanafuda_env.cards import DECK, card
from hanafuda_env.engine.jit import CompiledRules, compiled
from hanafuda_env.games.fishing import state as fishing
from hanafuda_env.games.fishing.scoring import SETS, classes_of, points_by

SEATS = 7
LEAD_UNIT = 5
CHU, BASA = 50, 100  # the leads at which a round counts as two wins and as three
GAJI = card("lightning")

_COUNTS_AS = {card("rain man"): "animal", card("coloured plain"): "ribbon"}
KINDS = tuple(_COUNTS_AS.get(one.id, one.kind) for one in DECK)
CARD_POINTS = np.array([{"light": 20, "ribbon": 10, "animal": 5, "plain": 0}[kind] for kind in KINDS])
CLASSES = classes_of(CARD_POINTS.tolist())
_HANDS, _FIELDS = (0, 0, 8, 7, 5, 4, 3, 3), (0, 0, 8, 6, 8, 8, 12, 6)  # by players

HIKI = 48  # January's
ACTIONS = tuple(f"hiki {one.month}" for one in DECK[::4])

PHASES = (*fishing.PHASES, "wild_hand", "wild_stock")
WILD_HAND, WILD_STOCK = range(len(fishing.PHASES), len(PHASES))

EVENTS = (*fishing.EVENTS, "aside", "hiki", "block", "claim", "claimed")
SET_ASIDE, DECLARED, BLOCKED, CLAIMED, TOOK_CLAIM = range(fishing.FIRST_OWN_EVENT, len(EVENTS) + 1)

ENDINGS = ("played out",)
TALLIES = ("cards", "others' yaku", "wins")
OWN_CARDS, OTHERS_YAKU, WINS = range(len(TALLIES))

STATE = fishing.state_dtype(
    SEATS,
    [
        ("claimant", np.int64),
        ("claim", np.int64),  # the claimed month's cards, or 0
        ("aside", np.int64, (SEATS,)),  # a gaji that left the round, with the dealer
        # In each month that has cards here, play has proved that the seat was not dealt all of them.
        ("denied", np.int64, (SEATS,)),
    ],
)

SWITCHES = (
    *("play_out_stock", "redeal_whole_month", "remove_dealt_gaji", "wild_from_stock"),
    *("claim_takes_all", "automatic_hiki", "count_wins"),
)
RULES = np.dtype([*((name, np.int64) for name in SWITCHES), ("sets", SETS)], align=True)


@compiled
def deal_sizes(players: int) -> tuple[int, int]:
    return _HANDS[players], _FIELDS[players]


@compiled
def turns_of(rules: CompiledRules, players: int) -> int:
    return 24 if rules.play_out_stock and players == 2 else players * _HANDS[players]


@compiled
def card_points(cards: int) -> int:
    return points_by(CLASSES, cards)
