"""Blumenkönig, for three to six players. docs/games/blumenkoenig.md has the rules."""

from pathlib import Path

from hanafuda_env.core.spec import GameSpec
from hanafuda_env.games.blumenkoenig import afterstates, hidden, observation, play, rules, state, strategy
from hanafuda_env.games.blumenkoenig.columns import BlumenkoenigColumns
from hanafuda_env.games.blumenkoenig.from_cards import build_state
from hanafuda_env.games.blumenkoenig.narrator import BlumenkoenigNarrator
from hanafuda_env.games.blumenkoenig.view import BlumenkoenigView

__all__ = ["SPEC", "hidden", "play", "strategy"]  # importing a compiled module supplies its functions

SPEC = GameSpec(
    name="blumenkoenig",
    title="Blumenkönig",
    players=(3, 4, 5, 6),
    deal_sizes=lambda players: (state.hand_size(players), state.FIELD_SIZE),
    redeals="four of a month on the field",
    phases=state.PHASES,
    decision_kinds={"play": "plays", "pick": "picks"},
    events=state.EVENTS,
    events_without_tokens=("draw", "yaku", "cards", "bonus", "score"),
    history_length=192,
    event_names=rules.event_names,
    state=state.STATE,
    rules_type=rules.BlumenkoenigRules,
    preset_folder=Path(__file__).with_name("presets"),
    compile_rules=rules.compile_rules,
    yaku=rules.held_bonuses,
    max_points=rules.max_points,
    max_decisions=lambda rules: 2 * state.PLAYS,
    view_type=BlumenkoenigView,
    narrator=BlumenkoenigNarrator(),
    columns=BlumenkoenigColumns(),
    layouts=observation.layouts,
    codebook=afterstates.CODEBOOK,
    piles=observation.piles,
    from_cards=build_state,
    lead_unit=state.LEAD_UNIT,
)
