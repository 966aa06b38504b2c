"""The benchmarks' counts, from file names alone."""

from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

from metafas.datasets.catalogue import read_dataset
from metafas.errors import InputError
from metafas.settings.data import SplitSettings
from metafas.splits import catalogue
from metafas.splits.benchmark import Benchmark, Declared, Plan, Selection
from metafas.splits.split import count, make_split
from tests.public_datasets import WHOLE, casia_surf, write_names

LISTINGS = Path(__file__).parents[3] / "shared/reference/listings"
CROSS = ["casia-fasd", "msu-mfsd", "siw", "msu-ussa", "oulu-npu", "replay-attack", "3dmad"]
pytestmark = pytest.mark.xdist_group("names")


@pytest.fixture(scope="module", params=["generated", "real"])
def entries(request, tmp_path_factory):
    if request.param == "real" and not LISTINGS.is_dir():
        pytest.skip("needs the datasets' real file lists")

    @cache
    def read(name):
        listed = request.param == "real" and name not in ("msu-ussa", "casia-surf")
        paths = (LISTINGS / f"{name}.txt").read_text().split()[::5] if listed else dict(WHOLE[name]())
        return read_dataset(name, write_names(tmp_path_factory.mktemp(name), paths)).entries

    return lambda *names: [entry for name in names for entry in read(name)]


def split(benchmark, entries, frames=30):
    return make_split(entries, SplitSettings(benchmark=benchmark, frames=frames))[1]


def table(placements, fold=1):
    """For each part: its ways, its live pictures and its attack pictures."""
    parts = defaultdict(lambda: [0, 0, 0])
    for row in count(placements):
        if row.fold == fold:
            part = parts[row.role if row.set == "test" else row.set]
            part[0] += row.ways * (row.set != "validation" or row.role == "query")
            part[1 if row.label == "live" else 2] += row.pictures
    return {name: tuple(part) for name, part in parts.items()}


@pytest.mark.parametrize(
    ("benchmark", "train", "support", "query"),
    [
        ("minioulu-1", (50, 3000, 12000), (25, 100, 400), (25, 300, 1200)),
        ("minioulu-2", (40, 3000, 9000), (35, 100, 600), (35, 300, 1800)),
        ("minioulu-3", (45, 2700, 10800), (30, 120, 480), (30, 360, 1440)),
    ],
)
def test_minioulu_is_table_2(entries, benchmark, train, support, query):
    expected = {"train": train, "validation": (15, 180, 720), "support": support, "query": query}
    assert table(split(benchmark, entries("oulu-npu"))) == expected


def test_minicross_has_the_ways_of_table_3(entries):
    first, second = (split(name, entries(*CROSS)) for name in ("minicross-1", "minicross-2"))
    assert [part[0] for part in table(first).values()] == [26, 9, 28, 28]
    assert table(second) == table(first) | {"support": (18, 30, 60), "query": (18, 480, 960)}
    supports = {(file.way, file.subject) for file in second if (file.set, file.role) == ("test", "support")}
    assert len(supports) == 18 * 5
    assert {Path(file.path).name[2] for file in second if file.role == "support" and file.set == "test"} == set("123")


def test_minisurf_has_the_ways_of_table_4_or_what_the_challenge_can_give(entries, tmp_path):
    later = split("minisurf", entries("casia-surf"))
    assert list(table(later).values()) == [(14, 400, 2400), (7, 50, 300), (7, 10, 60), (7, 40, 240)]
    assert {(file.set == "train", file.way.split("/")[0] == "infrared") for file in later} == {
        (True, False),
        (False, True),
    }
    root = write_names(tmp_path, dict(casia_surf(30, 0, 0, ("1", "11", "21", "101"), above="")))
    challenge = split("minisurf", read_dataset("casia-surf", root).entries)
    assert list(table(challenge).values()) == [(8, 160, 480), (4, 20, 60), (4, 2, 6), (4, 8, 24)]
    assert {Path(file.path).stem for file in challenge if file.set == "test"} == {"1", "21"}


@pytest.mark.parametrize(
    ("benchmark", "ways"), [("siw-1", [(7, 7)]), ("siw-2", [(4, 2)] * 4), ("siw-3", [(3, 5), (5, 3)])]
)
def test_siw_has_the_ways_of_table_1(entries, benchmark, ways):
    placements = split(benchmark, entries("siw"))
    folds = [table(placements, fold) for fold in range(1, placements[-1].fold + 1)]
    assert [(fold["train"][0], fold["query"][0]) for fold in folds] == ways
    rules = {(file.path.split("/")[0], file.set, file.frames) for file in placements}
    seen = "first:60" if benchmark == "siw-1" else "even:30"
    assert rules == {("Train", "train", seen), ("Train", "validation", seen), ("Test", "test", "even:30")}
    assert {file.frames for file in split(benchmark, entries("siw"), "all") if file.set == "test"} == {"all"}
    if benchmark != "siw-1":
        shared = {(f.fold, f.way) for f in placements if f.set == "test"} & {
            (f.fold, f.way) for f in placements if f.set != "test"
        }
        assert {way for _, way in shared} == {"live"}


def test_the_cross_dataset_test_holds_out_each_dataset_whole(entries):
    sizes = {"msu-mfsd": 280, "casia-fasd": 600, "replay-attack": 1200, "oulu-npu": 4950}
    placements = split("ocim", entries(*sizes))
    for fold, (name, size) in enumerate(sizes.items(), 1):
        of_fold = [file for file in placements if file.fold == fold]
        assert [file.dataset for file in of_fold if file.set == "test"] == [name] * size
        assert {file.dataset for file in of_fold if file.set != "test"} == sizes.keys() - {name}


def test_a_benchmark_that_leaks_people_or_videos_is_refused(entries, monkeypatch):
    take = Selection("oulu-npu", "{label}")
    for test, fault in ((take.where(camera="2"), "show one subject"), (take.where(camera="1"), "are one video")):
        plan = Plan("", [take.where(camera="1").but(subjects=[1])], [take.but(subjects=[2])], [test.but(subjects=[1])])
        monkeypatch.setitem(catalogue.BENCHMARKS, "leaky", Benchmark(Declared(plan)))
        with pytest.raises(InputError, match=fault):
            split("leaky", entries("oulu-npu"))


def test_what_a_benchmark_lacks_is_named(entries):
    with pytest.raises(InputError, match="also needs --dataset 3dmad=ROOT"):
        split("minicross-1", entries(*CROSS[:-1]))
    with pytest.raises(InputError, match=r"validation set needs .* oulu-npu, subjects 21 to 25, camera 3"):
        split("minioulu-1", [entry for entry in entries("oulu-npu") if entry.subset != "dev"])
