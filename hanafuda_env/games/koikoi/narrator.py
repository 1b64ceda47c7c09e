"""Koi-Koi in words, for pictures and tables."""

from hanafuda_env.games.koikoi.view import KoiKoiView
from hanafuda_env.games.narrator import Narrator
from hanafuda_env.view import View

_TASKS = {
    "play": "play a card",
    "pick_hand": "pick a field card for the played card",
    "pick_stock": "pick a field card for the turned card",
    "decide": "stop or call koi-koi",
    "lucky": "show a lucky hand",
}


class KoiKoiNarrator(Narrator):
    def task(self, view: View) -> str:
        return _TASKS[view.phase]

    def badges(self, view: KoiKoiView, seat: int) -> tuple[str, ...]:
        calls = view.calls[seat]
        return ("koi-koi" if calls == 1 else f"koi-koi x{calls}",) if calls else ()

    def yaku(self, view: KoiKoiView, seat: int) -> dict[str, int]:
        return view.yaku[seat]


NARRATOR = KoiKoiNarrator()
