"""Go-Stop, for two or three players. docs/games/gostop.md has the rules."""

import functools
from pathlib import Path

from hanafuda_env.core.spec import GameSpec
from hanafuda_env.games.fishing.columns import FishingColumns
from hanafuda_env.games.fishing.hidden import retrace
from hanafuda_env.games.fishing.observation import piles
from hanafuda_env.games.fishing.state import COUNTING_EVENTS
from hanafuda_env.games.gostop import afterstates, hidden, observation, play, rules, state, strategy
from hanafuda_env.games.gostop.from_cards import build_state
from hanafuda_env.games.gostop.narrator import GoStopNarrator
from hanafuda_env.games.gostop.view import GoStopView

__all__ = ["SPEC", "hidden", "play", "strategy"]  # importing a compiled module supplies its functions

SPEC = GameSpec(
    name="gostop",
    title="Go-Stop",
    players=(2, 3),
    deal_sizes=state.deal_sizes,
    redeals="four of a month on the field",
    own_actions=state.ACTIONS,
    charted_actions={"go": state.GO},
    phases=state.PHASES,
    decision_kinds={
        "play": "plays",
        "shake": "plays",
        "pick_hand": "picks",
        "pick_stock": "picks",
        "decide": "go calls",
    },
    events=state.EVENTS,
    events_without_tokens=COUNTING_EVENTS,
    history_length=192,
    event_names=rules.event_names,
    state=state.STATE,
    rules_type=rules.GoStopRules,
    preset_folder=Path(__file__).with_name("presets"),
    compile_rules=rules.compile_rules,
    yaku=rules.held_yaku,
    max_points=rules.max_points,
    max_decisions=lambda rules: 5 * state.turns_of(3),  # a shake, a play, two picks and a call
    view_type=GoStopView,
    narrator=GoStopNarrator(),
    columns=FishingColumns(),
    layouts=observation.layouts,
    codebook=afterstates.CODEBOOK,
    piles=piles,
    from_cards=build_state,
    lead_unit=state.LEAD_UNIT,
    retrace=functools.partial(
        retrace, {"go": state.GO, "pass": state.EMPTY_TURN}, {"shake": state.DECLARE, "bomb": state.DECLARE}
    ),
)
