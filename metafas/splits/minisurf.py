"""MiniSURF (Table 4): learn from colour and depth pictures, and adapt to infrared."""

from metafas.splits.benchmark import Benchmark, Declared, Plan, Selection

_ALL = Selection("casia-surf", "{modality}/{label}/{instrument}")
_SEEN, _INFRARED = _ALL.where(modality="colour depth"), _ALL.where(modality="infrared")
_SUBJECTS = {"train": 300, "dev": 100, "test": 600}


def _subjects(selection: Selection, subset: str, first: int, last: int) -> Selection:
    """Counted in name order, and in proportion if the download is partial."""
    return selection.but(subset=subset, share=((first - 1) / _SUBJECTS[subset], last / _SUBJECTS[subset]))


def _later(selection: Selection, first: int, last: int) -> list[Selection]:
    """Attacks 4 to 6 are only in Training, so live faces and attacks 1 to 3 come from Val."""
    attacks = _subjects(selection.where(label="attack"), "train", 200 + first, 200 + last)
    return [attacks, _subjects(selection, "dev", first, last)]


_TWO_FRAMES = _INFRARED.but(frames="even:2")
_LATER = Plan(
    "Training has colour and depth pictures, and the other sets infrared. The later packaging gives all six attacks.",
    train=[_subjects(_SEEN, "train", 1, 200), _subjects(_SEEN.where(label="attack"), "test", 1, 200)],
    validation_support=_later(_INFRARED, 1, 10),
    validation_query=_later(_INFRARED, 11, 50),
    test_support=_later(_TWO_FRAMES, 51, 60),
    test_query=_later(_TWO_FRAMES, 61, 100),
)
_CHALLENGE = Plan(
    "Training has colour and depth pictures, and the other sets infrared. Only Training, with three of the six "
    "attacks, is used, since Val and Testing are incomplete or name no subjects.",
    train=[_subjects(_SEEN, "train", 1, 200)],
    validation_support=[_subjects(_INFRARED, "train", 201, 210)],
    validation_query=[_subjects(_INFRARED, "train", 211, 250)],
    test_support=[_subjects(_TWO_FRAMES, "train", 251, 260)],
    test_query=[_subjects(_TWO_FRAMES, "train", 261, 300)],
)
BENCHMARK = Benchmark(
    Declared(_LATER, otherwise=Declared(_CHALLENGE)),
    caveat="The paper used parts of CASIA-SURF that were never released. This substitute divides the public part.",
)
