from itertools import combinations

import pytest

from metafas.errors import InputError
from metafas.records.index import Entry
from metafas.splits import default
from metafas.splits.split import place, refuse_leaks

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
