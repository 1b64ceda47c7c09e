"""Draw docs/images/ladder.svg from the tables of matches in docs/reference/benchmarks.md."""

import io
import re
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from hanafuda_agents.tournament.ratings import ratings
from hanafuda_env.support.files import write_atomically

DOCS = Path(__file__).parents[1] / "docs"
# Strength's rows, but for the first generation's; and the second generation's in Koi-Koi.
START = r"^\| (?:`classic`(?! \| `(?:champion|master)`)|Koi-Koi)"
ROW = re.compile(START + r" \| `(\w+)` \| `(\w+)` \| ([\d,]+) \| ([\d.]+)% \(", re.MULTILINE)
COLOURS = {"champion": "#b5322a", "master": "#b5322a", "quick": "#d98880"}
BOT_COLOUR = "#5d6d7e"


def main() -> None:
    rows = ROW.findall((DOCS / "reference/benchmarks.md").read_text("utf-8"))
    names = sorted({name for row in rows for name in row[:2]})
    results = {
        (names.index(a), names.index(b)): (float(won) / 100, int(matches.replace(",", "")))
        for a, b, matches, won in rows
    }
    found = dict(zip(names, ratings(len(names), results, 2), strict=True))
    rungs = sorted(names, key=found.__getitem__)
    heights = [found[name] - found["easy"] for name in rungs]

    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "ladder", "font.size": 11}):
        figure = Figure(figsize=(7.5, 3.2), layout="constrained")
        axes = figure.subplots()
        labels = [f"{name} (sees all)" if name == "nightmare" else name for name in rungs]
        bars = axes.barh(labels, heights, 0.65, color=[COLOURS.get(name, BOT_COLOUR) for name in rungs])
        axes.bar_label(bars, [f"{height:+.0f}" if height else "0" for height in heights], padding=4)
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set_xlabel("Elo rating above easy, in six rounds of classic")
        axes.margins(x=0.1)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(left=False)
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    write_atomically(DOCS / "images" / "ladder.svg", picture.getvalue())


if __name__ == "__main__":
    main()
