"""The matches published in guansanghai/KoiKoi-AI, replayed under the `japan` preset."""

import json
import os
from pathlib import Path

import pytest

from hanafuda_env.data.koikoi_ai.files import match_files
from hanafuda_env.data.koikoi_ai.matches import import_match

FOLDER = os.environ.get("HANAFUDA_HUMAN_GAMES")


@pytest.mark.skipif(not FOLDER, reason="HANAFUDA_HUMAN_GAMES does not name a folder of recorded matches")
def test_every_human_match_replays_with_each_capture_and_score_as_recorded():
    for path in match_files(Path(FOLDER)):
        final, result = import_match(path).final(), json.loads(path.read_bytes())["result"]
        assert (final.rules.name, final.is_over) == ("japan", result["isOver"]), path
        if final.is_over:
            assert final.scores == (result["player1EndPts"], result["player2EndPts"]), path
