"""Gardening, by Robert Goodwin, for two to four players. docs/games/gardening.md has the rules."""

from pathlib import Path

from hanafuda_env.core.spec import GameSpec
from hanafuda_env.games.gardening import hidden, observation, play, rules, state, strategy
from hanafuda_env.games.gardening.afterstates import codebook, rows
from hanafuda_env.games.gardening.columns import GardeningColumns
from hanafuda_env.games.gardening.from_cards import build_state
from hanafuda_env.games.gardening.narrator import GardeningNarrator
from hanafuda_env.games.gardening.view import GardeningView

__all__ = ["SPEC", "hidden", "play", "rows", "strategy"]  # importing a compiled module supplies its functions

# At most 48 cards leave the hand in a turn, since each effect works once; none takes more than four actions.
_MAX_ACTIONS_PER_TURN = 200

SPEC = GameSpec(
    name="gardening",
    title="Gardening",
    players=(2, 3, 4),
    deal_sizes=lambda players: (state.HAND_LIMIT, 0),
    own_actions=state.OWN_ACTIONS,
    phases=state.PHASES,
    decision_kinds={
        phase: {"play": "turn moves", "plant": "plantings"}.get(phase, "effects") for phase in state.PHASES
    },
    events=state.EVENTS,
    events_without_tokens=("score",),
    history_length=256,
    event_names=lambda rules: {"plant": state.PLANTING_WAYS, "idle": state.IDLE_REASONS},
    state=state.STATE,
    rules_type=rules.GardeningRules,
    preset_folder=Path(__file__).with_name("presets"),
    compile_rules=rules.compile_rules,
    yaku=rules.no_yaku,
    max_points=lambda rules: 1,
    max_decisions=lambda rules: rules.max_turns * _MAX_ACTIONS_PER_TURN,
    view_type=GardeningView,
    narrator=GardeningNarrator(),
    columns=GardeningColumns(),
    layouts=observation.layouts,
    codebook=codebook.CODEBOOK,
    piles=observation.piles,
    from_cards=build_state,
    zones=("gardens", "shelves"),
    charted_actions={"plant": state.PLANT},
    ties_for_all=True,
)
