"""SiW's three protocols, zero-shot (Table 9). SiW has no validation set, so a sixth of training's subjects is one."""

from metafas.records.split import ZERO_SHOT
from metafas.splits.benchmark import Benchmark, Declared, Plan, Selection

_ALL = Selection("siw", "{label}/{instrument}")
_PRINTS, _SCREENS = ["print1", "print2"], ["replay1", "replay2", "replay3", "replay4"]
_ATTACKS = _PRINTS + _SCREENS


def _plan(note: str, seen: list[str], tested: list[str], frames: str = "") -> Plan:
    known = _ALL.where(instrument=" ".join(["live", *seen])).but(subset="train", frames=frames)
    return Plan(
        note,
        train=[known.but(share=(0, 5 / 6))],
        validation_query=[known.but(share=(5 / 6, 1))],
        test_query=[_ALL.where(instrument=" ".join(["live", *tested])).but(subset="test")],
    )


_PLANS = {
    "siw-1": [_plan("Training has only the first 60 frames of each video.", _ATTACKS, _ATTACKS, "first:60")],
    "siw-2": [
        _plan(f"Training has three screens, and the test set the fourth, {new}.", sorted({*_SCREENS} - {new}), [new])
        for new in _SCREENS
    ],
    "siw-3": [
        _plan("Training has prints, and the test set screens.", _PRINTS, _SCREENS),
        _plan("Training has screens, and the test set prints.", _SCREENS, _PRINTS),
    ],
}
PROTOCOLS = {name: Benchmark(Declared(*plans), ZERO_SHOT) for name, plans in _PLANS.items()}
