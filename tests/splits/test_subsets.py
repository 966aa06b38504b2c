"""A user's own division into training, validation and test files is kept, or asked about."""

import pytest

import metafas
from metafas.errors import InputError
from metafas.splits import default


def dataset(touch, *templates):
    return touch(
        *(f"{name.format(label)}/{n}.jpg" for name in templates for label in ("live", "spoof") for n in range(9))
    )


def folders_by_set(root):
    (fold,) = default.folds(metafas.index("folder", root))
    found = {}
    for part in fold.parts:
        for entry in part.entries:
            found.setdefault(part.set, set()).update(set(entry.path.split("/")[:-1]) - {"live", "spoof"})
    return found


@pytest.mark.parametrize("layout", ["{}/{{}}", "{{}}/{}"])
@pytest.mark.parametrize(
    ("train", "validation", "test"),
    [
        ("train_set", None, "test_set"),
        ("train_img", None, "test_img"),
        ("training", None, "holdout"),
        ("TrainData", None, "Held-Out"),
        ("trainset", None, "valset"),
        ("trainsamples", None, "testsamples"),
        ("train2017", "val2017", "test2017"),
        ("LCC_FASD_training", "LCC_FASD_development", "LCC_FASD_evaluation"),
    ],
)
def test_the_usual_words_within_a_folders_name(touch, layout, train, validation, test):
    root = dataset(touch, *(layout.format(name) for name in (train, validation, test) if name))
    assert folders_by_set(root) == {"train": {train}, "validation": {validation or train}, "test": {test}}


def test_words_that_only_contain_them_and_people_of_such_names_mark_nothing(touch):
    root = dataset(touch, "contest/{}/dev_patel", "device/{}/ann", "strain/{}/bo")
    assert len(default.folds(entries := metafas.index("folder", root))) == 3
    assert {entry.subject for entry in entries} == {"dev_patel", "ann", "bo"}


def test_numbered_clips_mark_nothing_and_a_plain_name_overrules_a_vague_one(touch):
    root = dataset(touch, "train/test_room/{}/ann/test1", "train/door/{}/bo/test2", "test/door/{}/cy")
    assert folders_by_set(root)["test"] == {"test", "door", "cy"}
    assert {entry.video for entry in metafas.index("folder", root)} == {"", "test1", "test2"}


@pytest.mark.parametrize(
    "names", [("train/{}", "unseen/{}"), ("train/{}", "test/{}", "extra/{}"), ("train_test/{}", "lab/{}")]
)
def test_an_ambiguous_division_is_asked_about(touch, names):
    with pytest.raises(InputError, match=r"\? Rename the folders"):
        folders_by_set(dataset(touch, *names))


def test_a_test_set_is_not_learned_from_when_training_lacks_a_class(touch):
    touch("train/live/1.jpg")
    with pytest.raises(InputError, match="for training include no attack"):
        folders_by_set(dataset(touch, "test/{}"))


def write_manifest(root, splits, name="manifest.csv", separator=","):
    rows = [["path", "label", "split"]]
    for file in sorted(root.glob("*/*/*.jpg")):
        folder, label, _ = (path := file.relative_to(root)).parts
        rows.append([path.as_posix(), label, splits[folder]])
    (root / name).write_text("\n".join(map(separator.join, rows)))


def test_a_manifests_split_column_rules(touch):
    root = dataset(touch, "a/{}", "b/{}", "test/{}")
    write_manifest(root, {"a": "Test", "b": "val", "test": "train"})
    assert folders_by_set(root) == {"train": {"test"}, "validation": {"b"}, "test": {"a"}}
    write_manifest(root, {"a": "", "b": "", "test": ""})
    assert folders_by_set(root)["test"] == {"test"}
    write_manifest(root, dict.fromkeys(["a", "b", "test"], "any"))
    assert "divided from the rest" in default.folds(metafas.index("folder", root))[0].notes[0]
    write_manifest(root, {"a": "0", "b": "1", "test": "2"})
    with pytest.raises(InputError, match="line 2: the split is '0'"):
        folders_by_set(root)


def test_the_division_that_a_reader_gives_is_honoured(touch):
    entries = metafas.index("folder", dataset(touch, "a/{}", "b/{}"))
    marked = [
        e._replace(dataset="gate", domain="gate", subset="test" if e.path[0] == "a" else "train") for e in entries
    ]
    (fold,) = default.folds(marked)
    assert {(part.set == "test", e.path[0]) for part in fold.parts for e in part.entries} == {(True, "a"), (False, "b")}
