"""MiniCross (Table 3): new datasets. Ways and frame counts follow the lists of the authors' later Cross-ZF."""

from metafas.records.split import ONE_TASK
from metafas.splits.benchmark import Benchmark, Declared, Plan, Selection

_SIW = Selection("siw", "siw/{label}/{instrument}", subset="train")
_TRAIN = [
    Selection("casia-fasd", "casia-fasd/{camera}/{label}/{instrument}", "near:20", subset="train"),
    Selection("msu-mfsd", "msu-mfsd/{camera}/{label}/{attack_type}", "near:20"),
    _SIW.where(label="live").but(way="siw/sensor{camera}/live", frames="near:3"),
    _SIW.where(attack_type="print").but(frames="near:6"),
    _SIW.where(instrument="replay1 replay2 replay3").but(frames="near:3"),
    _SIW.where(instrument="replay4").but(frames="near:4"),
]
_USSA = Selection("msu-ussa", "msu-ussa/{label}/{instrument}/{camera}")
_OULU = Selection("oulu-npu", "oulu-npu/phone{camera}/{label}/{attack_type}", "near:3")
_REPLAY = Selection("replay-attack", "replay-attack/{session}/{label}/{attack_type}", "near:4", subset="test")
_MASKS = Selection("3dmad", "3dmad/{label}/{attack_type}")


def _test(oulu: range, replay: range, masks: range, pictures: int) -> list[Selection]:
    """These subjects of each dataset, with at most so many pictures in a way."""
    replays = _REPLAY.but(subjects=replay, videos=pictures // 4)
    return [
        _OULU.but(subjects=oulu, videos=pictures // 3),
        replays.where(attack_type="live print"),
        *(
            replays.where(instrument=f"{screen}_photo {screen}_video").but(way=f"{replays.way}/{screen}")
            for screen in ("highdef", "mobile")
        ),
        _MASKS.where(label="live").but(subjects=masks, frames="near:2", videos=pictures // 2),
        _MASKS.where(label="attack").but(subjects=masks, frames="near:4", videos=pictures // 4),
    ]


_FIRST = Plan(
    "Training has CASIA-FASD, MSU-MFSD and SiW; validation MSU-USSA; the test set OULU-NPU, Replay-Attack and 3DMAD.",
    train=_TRAIN,
    validation_support=[_USSA.but(share=(0, 1 / 3))],
    validation_query=[_USSA.but(share=(1 / 3, 1))],
    test_support=_test(range(36, 41), range(1, 20), range(1, 6), 32),
    test_query=_test(range(41, 56), range(20, 120), range(6, 18), 66),
)
_SECOND = _FIRST._replace(
    note="Training has CASIA-FASD, MSU-MFSD and SiW, and validation MSU-USSA. The test is one task in OULU-NPU.",
    test_support=[_OULU.but(subjects=range(36, 41), frames="near:1", videos=5)],
    test_query=[_OULU.but(subjects=range(41, 56), frames="near:2", videos=40)],
)
_CAVEAT = (
    "The paper's image counts cannot be had from the public datasets, and it does not name its support subjects. "
    "This substitute has the same ways and about the same size."
)
PROTOCOLS = {
    "minicross-1": Benchmark(Declared(_FIRST), caveat=_CAVEAT),
    "minicross-2": Benchmark(Declared(_SECOND), ONE_TASK, _CAVEAT),
}
