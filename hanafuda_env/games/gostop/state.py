"""Go-Stop's state, its compiled rules, and the numbers of its actions, phases and events."""

import numpy as np

from hanafuda_env.cards import DECK, card, card_set, to_bits
from hanafuda_env.engine.jit import compiled
from hanafuda_env.games.fishing import state as fishing
from hanafuda_env.games.fishing.scoring import MAX_SETS, SETS

SEATS = 3
LEAD_UNIT = 4
JUNK_FROM, MEONGTTA_FROM, GWANGBAK_FROM, WINNING_PPEOKS = 10, 7, 3, 3

CUP = card("sake cup")
LIGHTS, ANIMALS, RIBBONS, PLAINS = (
    to_bits(card_set(f"{kind}s")) for kind in ("light", "animal", "ribbon", "plain")
)
DOUBLES = to_bits(card_set(["lightning", "coloured plain"]))

STOP, GO, EMPTY_TURN, DECLARE = 48, 49, 50, 51  # DECLARE is January's; it shakes or bombs a month
ACTIONS = ("stop", "go", "empty turn", *(f"declare {one.month}" for one in DECK[::4]))

PHASES = (*fishing.PHASES, "shake", "decide", "chongtong")
SHAKE, DECIDE, CHONGTONG = range(len(fishing.PHASES), len(PHASES))

EVENTS = (
    *fishing.EVENTS,
    *(
        "chongtong",
        "shake",
        "bomb",
        "pass",
        "jjok",
        "ttadak",
        "stack",
        "sweep",
        "ppeok",
        "give",
        "side",
        "go",
    ),
)
SHOWED, SHOOK, BOMBED, PASSED, JJOK, TTADAK, TOOK_STACK, SWEPT, PPEOK, GAVE, SIDE_PAID, WENT = range(
    fishing.FIRST_OWN_EVENT, len(EVENTS) + 1
)

ENDINGS = ("stop", "chongtong", "three ppeoks", "nagari")
BY_STOP, BY_CHONGTONG, BY_PPEOKS, NAGARI = range(len(ENDINGS))

TALLIES = (
    *("card score", "goes", "shakes and bombs", "meong-tta", "carry", "flat win"),
    *("share", "pi-bak", "gwang-bak", "no captures", "go-bak", "own go-bak"),
)
CARD_SCORE, GOES, DOUBLINGS, MEONGTTA, CARRY, FLAT, SHARE, PIBAK, GWANGBAK, EXEMPT, GOBAK, OWN_GOBAK = range(
    len(TALLIES)
)
JUNK = MAX_SETS  # its number among the yaku

SIDE_PAYMENTS = ("none", "ppeok", "all")
FOR_PPEOK, FOR_ALL = 1, 2
PAIR_BOMBS = ("off", "plain", "doubling")
DOUBLING = 2
GOBAKS_OF_THREE = ("both", "double", "double and both")
BOTH_SHARES, DOUBLE_SHARE, DOUBLE_AND_BOTH = range(len(GOBAKS_OF_THREE))
NEVER = 1 << 60

_BY_SEAT = np.int64, (SEATS,)
STATE = fishing.state_dtype(
    SEATS,
    [
        ("carry", np.int64),
        ("steals", np.int64),  # earned so far in this turn
        ("flipped", np.int64),  # the turned card, which lies on the field while the played one picks
        ("shaken", np.int64),  # the cards of which one has to be played
        ("empty_turns", *_BY_SEAT),
        ("doublings", *_BY_SEAT),  # shakes and bombs
        ("ppeoks", *_BY_SEAT),
        ("stacks", *_BY_SEAT),  # the field cards that a seat's ppeoks left there
        ("goes", *_BY_SEAT),
        ("needs", *_BY_SEAT),  # the card score at which it next qualifies
        ("go_turns", *_BY_SEAT),  # of the go that counts for go-bak
    ],
)

_BY_PLAYERS = np.int64, (SEATS + 1,)
SWITCHES = (
    *("shake_any_time", "pick_before_turning", "each_last_turn", "stacks_always_steal", "cup_counts_as_both"),
    *("late_goes_add", "meongtta_for_all", "pibak_at_zero", "first_go_pays", "no_captures_exempt"),
    "third_go_drops_points",
)
RULES = np.dtype(
    [
        *((name, *_BY_PLAYERS) for name in ("threshold", "chongtong_points", "pibak_limit")),
        *(
            (name, np.int64)
            for name in ("own_stack_steals", "carry_cap", "target_score", "side_payments", "pair_bombs")
        ),
        *((name, np.int64) for name in SWITCHES),
        ("gobak_of_three", np.int64),
        ("sets", SETS),
    ],
    align=True,
)


@compiled
def deal_sizes(players: int) -> tuple[int, int]:
    return (10, 8) if players == 2 else (7, 6)


@compiled
def turns_of(players: int) -> int:
    return players * deal_sizes(players)[0]
