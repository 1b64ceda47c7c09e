"""Hachi-hachi's state, its compiled rules, and the numbers of its actions, phases and events."""

import numpy as np

from hanafuda_env.cards import card_set, to_bits
from hanafuda_env.games.fishing import state as fishing
from hanafuda_env.games.fishing.scoring import SETS

SEATS, HAND_SIZE, FIELD_SIZE = 3, 7, 6
TURNS = SEATS * HAND_SIZE
LEAD_UNIT = 16
PAR, DOUBLE_PAR, MANY_CHAFF = 88, 168, 16

CHAFF = to_bits(card_set(["plains", "November"]))
LIGHTS, ANIMALS, RIBBONS = (to_bits(card_set(kind)) & ~CHAFF for kind in ("lights", "animals", "ribbons"))
GRAND_LIGHTS = to_bits(card_set(["rain man", "phoenix"]))
LARGE_LIGHTS = to_bits(card_set(["crane", "curtain", "moon"]))

SHOUBU, SAGE, CANCEL = 48, 49, 50
ACTIONS = ("shoubu", "sage", "cancel")

PHASES = (*fishing.PHASES, "decide", "four_three")
DECIDE, FOUR_THREE_WINS = range(len(fishing.PHASES), len(PHASES))

EVENTS = (*fishing.EVENTS, "multiplier", "teyaku", "sage")
MULTIPLIED, DECLARED, CALLED = range(fishing.FIRST_OWN_EVENT, len(EVENTS) + 1)

ENDINGS = (
    *("shoubu", "cancel", "sage ran out", "card points"),
    *("all eighty-eight", "double eighty-eight", "sixteen chaff", "four-three"),
)
BY_SHOUBU, BY_CANCEL, RAN_OUT, BY_POINTS, ALL_PAR, BY_DOUBLE_PAR, BY_CHAFF, BY_FOUR_THREE = range(
    len(ENDINGS)
)

TALLIES = ("special", "teyaku", "dekiyaku", "half dekiyaku", "pays both", "card points", "diving", "escape")
SPECIAL, FOR_TEYAKU, FOR_DEKIYAKU, FOR_HALF, PAYS_BOTH, FOR_POINTS, DIVING, ESCAPE = range(len(TALLIES))

TEYAKU = (
    *("triplet", "standing-triplet", "two-triplets", "two-triplets-one-standing", "two-standing-triplets"),
    *("triplet-and-two-pairs", "three-pairs", "four-of-a-kind", "one-two-four", "four-three"),
    *("red", "one-ribbon", "one-animal", "empty-hand", "one-light"),
)
TRIPLET, TWO_TRIPLETS = 0, 2  # each is followed by its rows for standing triplets
TRIPLET_AND_PAIRS, THREE_PAIRS, FOUR_OF_A_KIND, ONE_TWO_FOUR, FOUR_THREE = range(5, 10)
RED, ONE_RIBBON, ONE_ANIMAL, EMPTY_HAND, ONE_LIGHT = range(10, len(TEYAKU))

_BY_SEAT = np.int64, (SEATS,)
STATE = fishing.state_dtype(
    SEATS,
    [
        ("multiplier", np.int64),
        ("waiting", np.int64, (2,)),  # grand and large fields that earlier rounds left over
        ("carried", np.int64, (2,)),  # those that this round leaves over
        ("teyaku", *_BY_SEAT),  # the set of those declared
        ("triplets", *_BY_SEAT),  # the months in which a seat can dive
        ("dekiyaku", *_BY_SEAT),  # in kan, as of each seat's last turn
        ("sages", *_BY_SEAT),
        ("first_sage", np.int64),  # the seat that called first
    ],
)

SWITCHES = ("multiply_fields", "four_three_wins", "diving_and_escape")
RULES = np.dtype(
    [
        *((name, np.int64) for name in ("kan", *SWITCHES)),
        ("teyaku", np.int64, (len(TEYAKU),)),
        ("sets", SETS),
    ],
    align=True,
)
