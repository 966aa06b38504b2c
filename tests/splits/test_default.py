from itertools import combinations

import pytest

from metafas.errors import InputError
from metafas.records.index import Entry
from metafas.settings.data import SplitSettings
from metafas.splits import default
from metafas.splits.split import make_split, place, refuse_leaks

PARTS = [
    ("train", "either"),
    ("validation", "support"),
    ("validation", "query"),
    ("test", "support"),
    ("test", "query"),
]


def files(domain, count, labels=("live", "attack"), subject=lambda label, n: "", video=lambda n: ""):
    return [
        Entry(
            path := f"{domain}/{label}/{n}.jpg",
            label,
            "print" * (label == "attack"),
            subject(label, n),
            video(n),
            domain,
            dataset="folder",
            size=1,
            digest=path,
        )
        for label in labels
        for n in range(count)
    ]


def parts(entries, fold=0):
    made = default.folds(entries)[fold]
    refuse_leaks(list(place(made, 1, "all")), subjects=False)
    return {(part.set, part.role): part.entries for part in made.parts}


def values(entries, field):
    return {getattr(entry, field) for entry in entries}


def assert_apart(split, field):
    assert all(values(split[part], "label") == {"live", "attack"} for part in PARTS)
    assert not any(values(split[a], field) & values(split[b], field) for a, b in combinations(PARTS, 2))


def test_a_domain_is_held_out_and_one_class_domains_are_strangers():
    entries = files("big", 200) + files("small", 100) + files("studio", 20, ["live"])
    for fold, (tested, trained) in enumerate([("small", "big"), ("big", "small")]):
        split = parts(entries, fold)
        assert [values(split[part], "domain") for part in PARTS] == [{trained}] * 3 + [{tested}] * 2
        assert values(split["strangers", "query"], "domain") == {"studio"}
    assert len(default.folds(entries)) == 2


def test_domains_named_test_are_never_trained_on():
    entries = [entry for name in ("testing/a", "testing/b", "training", "validation") for entry in files(name, 100)]
    assert len(default.folds(entries)) == 1
    assert values(parts(entries)["test", "query"], "domain") == {"testing/a", "testing/b"}


def test_more_pictures_do_not_change_which_domain_is_held_out():
    for count in (90, 110):
        assert values(parts(files("a", count) + files("b", 100))["test", "query"], "domain") == {"b"}


def test_an_attack_type_that_the_test_set_lacks_is_named():
    masks = [e._replace(attack_type="mask") for e in files("a", 300, ["attack"])[200:]]
    assert "no attacks of type mask" in default.folds(files("a", 100) + masks + files("b", 100))[0].notes[0]


@pytest.mark.parametrize("subject", [lambda label, n: f"p{n % 10}", lambda label, n: f"{label}{n % 10}"])
def test_one_domain_holds_out_subjects(subject):
    assert_apart(parts(files("lab", 100, subject=subject)), "subject")


def test_people_seen_in_two_domains_stay_on_one_side():
    entries = [entry for name in "ab" for entry in files(name, 100, subject=lambda label, n: f"p{n % 10}")]
    assert_apart(parts(entries), "subject")


def test_without_subjects_videos_stay_whole():
    assert_apart(parts(files("lab", 100, video=lambda n: f"v{n % 10}")), "video")


def test_loose_pictures_are_cut_in_number_order_with_gaps():
    entries = files("lab", 120)
    split = parts(entries)
    numbers = [[int(e.path.split("/")[-1][:-4]) for e in split[part]] for part in PARTS]
    assert all(max(earlier) + 1 < min(later) for earlier, later in combinations(numbers, 2))
    assert "name order with a gap" in default.folds(entries)[0].notes[0]


def test_a_copy_is_used_once():
    entries = files("lab", 100)
    entries[99] = entries[99]._replace(digest=entries[0].digest)
    assert entries[99] not in parts(entries)["test", "query"]
    entries[-1] = entries[-1]._replace(digest=entries[0].digest)
    with pytest.raises(InputError, match="are the same file"):
        parts(entries)


def test_data_that_cannot_teach_the_difference_is_refused():
    with pytest.raises(InputError, match="one class only; add some attack"):
        parts(files("lab", 50, ["live"]))
    with pytest.raises(InputError, match="would learn the domain"):
        parts(files("studio", 50, ["live"]) + files("web", 50, ["attack"]))


def test_a_video_in_two_sets_is_refused():
    placements = list(place(default.folds(files("lab", 100, video=lambda n: f"v{n % 10}"))[0], 1, "all"))
    with pytest.raises(InputError, match="are one video"):
        refuse_leaks([*placements, placements[0]._replace(set="test")], subjects=False)


MANY = [entry for number in range(17) for entry in files(f"room{number}", 40)]


@pytest.mark.parametrize("benchmark", ["default", "cross-source"])
def test_with_many_domains_each_is_tested_once_and_validation_has_its_own(benchmark):
    _, placements = make_split(MANY, SplitSettings(benchmark=benchmark, frames=1))
    tested = []
    for fold in range(1, 5):
        train, validation, test = (
            {p.domain for p in placements if (p.fold, p.set) == (fold, name)}
            for name in ("train", "validation", "test")
        )
        assert len(validation) == 3 and len(train) + len(validation) + len(test) == len(train | validation | test) == 17
        tested += test
    assert sorted(tested) == sorted(values(MANY, "domain"))
    with pytest.raises(InputError, match="cross-source needs 4 domains"):
        default.cross_source_folds(MANY[:240])


@pytest.mark.parametrize("cameras", [0, 6])
def test_a_live_only_domain_is_learned_from_only_beside_simulated_attacks(cameras):
    entries = files("a", 100) + files("b", 100) + files("studio", 60, ["live"], subject=lambda label, n: f"p{n // 2}")
    _, placements = make_split(entries, SplitSettings(benchmark="default", frames=1, cameras=cameras))
    fold = [placement for placement in placements if placement.fold == 1]
    people = {name: values([p for p in fold if p.set == name and p.subject], "subject") for name in values(fold, "set")}
    assert bool(people["train"]) == bool(cameras) and people["strangers"] and people["validation strangers"]
    assert sum(map(len, people.values())) == 30
    made = [placement for placement in fold if placement.variant]
    assert len(made) == 20 * cameras and values(made, "path") <= values([p for p in fold if p.set == "train"], "path")
    assert all(p.set == "train" for p in made) and values(made, "path").isdisjoint(
        p.path for p in fold if p.set != "train"
    )
    assert values([p for p in made if p.subject and p.label == "attack"], "attack_type") == (
        {"simulated"} if cameras else set()
    )


def test_train_dev_test_takes_the_sets_whole():
    entries = [entry for name in ("train", "dev", "test") for entry in files(name, 9, subject=lambda label, n: "ann")]
    (fold,) = default.train_dev_test_folds(entries)
    assert {part.set: (values(part.entries, "domain"), len(part.entries)) for part in fold.parts} == {
        "train": ({"train"}, 18),
        "validation": ({"dev"}, 18),
        "test": ({"test"}, 18),
    }
    with pytest.raises(InputError, match="marked for training and for testing"):
        default.train_dev_test_folds(files("lab", 9))


def test_a_stranger_who_is_in_several_domains_is_on_one_side():
    def files(domain, label, people):
        kind = "print" if label == "attack" else ""
        return [
            Entry(f"{domain}/{label}/{person}/{n}.jpg", label, kind, person, "", domain, dataset="folder")
            for person in people
            for n in range(5)
        ]

    entries = [each for label in ("live", "attack") for each in files("door", label, "abcdefghijkl")]
    entries += [each for room in "wxyz" for each in files(room, "live", ["ann", room])]
    _, placed = make_split(entries, SplitSettings(benchmark="default", frames=3, cameras=30))
    assert {file.set for file in placed if file.subject == "ann"} == {"strangers"}
    assert {file.set for file in placed if file.subject == "z"} == {"train"}
