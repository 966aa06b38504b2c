"""MiniOULU (Table 2): new lighting, new instruments or new phones, within OULU-NPU."""

from metafas.splits.benchmark import Benchmark, Declared, Plan, Selection

_ALL = Selection("oulu-npu", "phone{camera}/session{session}/{label}/{instrument}", "near:4")
_FIVE_PHONES = _ALL.where(camera="1 2 4 5 6")


def _protocol(note: str, train: list[Selection], test: list[Selection]) -> Benchmark:
    plan = Plan(
        note,
        train=[selection.but(subjects=range(1, 21), frames="near:15") for selection in train],
        validation_support=[_ALL.where(camera="3").but(subjects=range(21, 26))],
        validation_query=[_ALL.where(camera="3").but(subjects=range(26, 36))],
        test_support=[selection.but(subjects=range(36, 41)) for selection in test],
        test_query=[selection.but(subjects=range(41, 56)) for selection in test],
    )
    return Benchmark(Declared(plan))


PROTOCOLS = {
    "minioulu-1": _protocol(
        "The test set has a session, so a room and light, that training lacks. Validation has all three.",
        train=[_FIVE_PHONES.where(session="1 2")],
        test=[_FIVE_PHONES.where(session="3")],
    ),
    "minioulu-2": _protocol(
        "The test set has a printer, a screen and a live session that training lacks. Validation has them all.",
        train=[_FIVE_PHONES.where(label="live", session="2 3"), _FIVE_PHONES.where(instrument="print1 replay1")],
        test=[_FIVE_PHONES.where(label="live", session="1"), _FIVE_PHONES.where(instrument="print2 replay2")],
    ),
    "minioulu-3": _protocol(
        "The test set has two phones that training and validation lack.",
        train=[_ALL.where(camera="4 5 6")],
        test=[_ALL.where(camera="1 2")],
    ),
}
