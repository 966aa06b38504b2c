from pathlib import Path

import pytest

import metafas
from metafas.datasets.catalogue import read_dataset
from metafas.errors import InputError
from tests import public_datasets
from tests.public_datasets import TOY, WHOLE, write_names

LISTINGS = Path(__file__).parents[3] / "shared/reference/listings"


@pytest.mark.parametrize("dataset", WHOLE)
def test_a_whole_download_is_labelled_and_a_partial_one_names_what_it_lacks(dataset, tmp_path):
    names = dict(WHOLE[dataset]())
    root = write_names(tmp_path / "unpacked/twice", names).parent
    listing = read_dataset(dataset, root)
    assert {e.path.removeprefix("twice/"): e.label == "live" for e in listing.entries} == names
    assert not listing.missing and not listing.notes
    assert {e.attack_type for e in listing.entries if e.label == "attack"} <= {"print", "replay", "mask"}
    gone = [entry for entry in listing.entries if (entry.subject, entry.label) == (listing.entries[-1].subject, "live")]
    for entry in gone:
        (root / entry.path).unlink()
    (note,) = read_dataset(dataset, root).notes
    assert "is incomplete" in note and (gone[0].video in note or gone[0].subject in note)


@pytest.mark.parametrize("dataset", WHOLE)
def test_another_datasets_root_says_what_was_expected(dataset, tmp_path):
    root = write_names(tmp_path, dict(TOY["siw" if dataset != "siw" else "3dmad"]()))
    with pytest.raises(InputError, match=r"expected names such as .* and found"):
        metafas.index(dataset, root)


def test_casia_fasds_test_subjects_are_other_people(tmp_path):
    entries = metafas.index("casia-fasd", write_names(tmp_path, ["train_release/1/1.avi", "test_release/1/1.avi"]))
    assert {entry.subject for entry in entries} == {"1", "21"}


def test_replay_attack_keeps_both_holds_finds_its_boxes_and_passes_over_enrolment(tmp_path):
    name = "attack_print_client001_session01_highdef_photo_adverse"
    paths = [f"train/attack/{held}/{name}.mov" for held in ("fixed", "hand")]
    others = [
        f"face-locations/train/attack/hand/{name}.face",
        "enroll/train/client001_session01_webcam_enroll_adverse.mov",
    ]
    listing = read_dataset("replay-attack", write_names(tmp_path, paths + others))
    assert [(e.path, e.attack_type, e.face) for e in listing.entries] == [
        (paths[0], "print", ""),
        (paths[1], "print", f"box:{others[0]}"),
    ]
    assert len(listing.notes) == 1


def test_a_conversion_counts_only_without_its_original(tmp_path):
    listing = read_dataset("3dmad", write_names(tmp_path, ["avi/01_01_01.avi", "avi/01_03_01.avi", "x/01_01_01.hdf5"]))
    assert {e.path: e.attack_type for e in listing.entries} == {"x/01_01_01.hdf5": "", "avi/01_03_01.avi": "mask"}
    assert "second copies" in listing.notes[-1]


def test_the_challenges_anonymous_pictures_take_their_labels_from_its_lists(tmp_path):
    stems = ["Val/0000/000000", "Val/0000/000001", "Testing/0000/000000"]
    triples = [[f"{stem}-{modality}.jpg" for modality in ("color", "depth", "ir")] for stem in stems]
    write_names(
        tmp_path, [*dict(public_datasets.casia_surf(1, 0, 0, above="")), *(p for triple in triples for p in triple)]
    )
    (tmp_path / "val_private_list.txt").write_text(f"{' '.join(triples[0])} 1\r\n{' '.join(triples[1])} 0\r\n\r\n")
    listing = read_dataset("casia-surf", tmp_path)
    anonymous = {entry.path: entry.label for entry in listing.entries if not entry.subject}
    assert anonymous == dict.fromkeys(triples[0], "live") | dict.fromkeys(triples[1], "attack")
    assert "test_private_list.txt: 3 pictures" in listing.notes[-1]
    (tmp_path / "val_private_list.txt").write_text(" ".join(triples[0]))
    with pytest.raises(InputError, match="line 1: expected"):
        read_dataset("casia-surf", tmp_path)


@pytest.mark.skipif(not LISTINGS.is_dir(), reason="needs the datasets' real file lists")
@pytest.mark.parametrize("name", [*sorted(WHOLE.keys() - {"msu-ussa"}), "casia-surf.challenge"])
def test_the_real_file_lists(name, tmp_path):
    rows = [line.split("\t") for line in (LISTINGS / f"{name}.txt").read_text().splitlines()]
    expected = {path + "/0001.jpg" * path.endswith("/color"): facts for path, *facts in rows}
    write_names(tmp_path, expected)
    hidden = [f"{path} - - {int(label == 'live')}" for path, (label, subject, *_) in expected.items() if subject == "?"]
    (tmp_path / "val_private_list.txt").write_text("\n".join(hidden))
    listing = read_dataset(name.partition(".")[0], tmp_path)
    subsets = {"devel": "dev", "val": "dev"}
    assert {e.path: (e.label, e.subject, e.subset, e.instrument) for e in listing.entries} == {
        path: (label.replace("spoof", "attack"), subject.strip("?"), subsets.get(subset, subset), kind.strip("?-"))
        for path, (label, subject, subset, kind) in expected.items()
    }
    assert not listing.missing or "surf" in name  # whose lists have only the colour pictures
