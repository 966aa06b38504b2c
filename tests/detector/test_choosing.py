"""When something that was trained may replace the starter."""

from pathlib import Path

import pytest

from metafas.detector import choosing
from metafas.project.files import TEMPLATE
from metafas.records.results import FileScore
from metafas.settings.loading import load
from metafas.settings.params import Params

PARAMS = load(Params, file=TEMPLATE / "params.yaml")


def candidate(method, wrong, domains=3, cell=Path()):
    """Ten recordings of ten live frames, of which those numbered in `wrong` are rejected."""
    files = [
        FileScore(
            "live", "", float(n not in wrong), 0.5, "validation", str(n % domains), str(n // 10), "folder", str(n)
        )
        for n in range(100)
    ]
    return choosing.Candidate(method, method, cell, method == "starter", files)


@pytest.mark.parametrize(
    ("starters", "ours", "domains", "doubt"),
    [
        ([], [], 3, "no better"),
        (range(20), [], 3, "on 2 recordings and loses on 0"),
        (range(0, 40, 10), [], 3, "on 4 recordings and loses on 0"),
        (range(0, 50, 10), [99], 3, "on 5 recordings and loses on 1"),
        (range(0, 50, 10), [], 2, "fewer than 3 new domains"),
        (range(0, 50, 10), [], 3, None),
    ],
)
def test_it_must_win_clearly_and_on_new_domains(starters, ours, domains, doubt, monkeypatch):
    monkeypatch.setattr(choosing, "load_split", lambda folder: [])
    found = choosing._doubt(candidate("cs", ours, domains), candidate("starter", starters, domains), PARAMS)
    assert doubt in found if doubt else found is None
