"""A game's rules as the page explains them."""

from hanafuda_app.web.messages import Json
from hanafuda_env import View
from hanafuda_env.cards import DECK
from hanafuda_env.core.narrator import counted
from hanafuda_env.core.setup import player_counts
from hanafuda_env.render.scene import narrator_of


def _deals(view: View) -> list[str]:
    spec, sentences = view.setup.spec, []
    for players in player_counts(spec, view.rules):
        hand, field = view.rules.deal_sizes(spec.deal_sizes(players))
        on_field = f", and {field} lie on the field" * bool(field)
        sentences.append(f"With {players} players each is dealt {counted(hand, 'card')}{on_field}.")
    return sentences


def rulebook(view: View) -> Json:
    narrator = narrator_of(view)
    words = narrator.words
    return {
        "about": words.presets.get(view.rules.name, ""),
        "deals": _deals(view),
        "course": words.course,
        "terms": narrator.terms(view),
        "glossary": words.glossary,
        "entries": [one._asdict() | {"title": narrator.titled(one.name)} for one in narrator.entries(view)],
        "english": words.english,
        "kinds": [narrator.kind_of(card.id) for card in DECK],
    }
