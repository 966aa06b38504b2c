"""Folders and manifests as they really arrive."""

import os

import pytest

import metafas
from metafas.datasets.indexing import build_index
from metafas.errors import InputError
from metafas.records.index import load_index
from metafas.settings.data import SplitSettings
from metafas.settings.machine import Machine
from metafas.splits.split import make_split

NAMES = ["attack/print/Zoë Å/1 a.JPG", "attack/print/李/лицо.jpg", "live/Zoë Å/1 a.JPG", "live/李/مرحبا.jpg"]
CLUTTER = [".DS_Store", "live/._1.jpg", "live/Thumbs.db", "Thumbs.db", "__MACOSX/live/1.jpg", "notes.txt"]


def read(root):
    return [(entry.path, entry.label, entry.attack_type, entry.subject) for entry in metafas.index("folder", root)]


def test_names_in_any_script_clutter_links_and_loops(touch, tmp_path):
    root = touch(*NAMES, *CLUTTER, "../elsewhere/1.jpg")
    (root / "live/back").symlink_to(root)
    (root / "live/self").symlink_to("self")
    (root / "live/linked").symlink_to(tmp_path / "elsewhere")
    assert read(root) == [
        (NAMES[0], "attack", "print", "zoë å"),
        (NAMES[1], "attack", "print", "李"),
        ("live/linked/1.jpg", "live", "", "linked"),
        (NAMES[2], "live", "", "zoë å"),
        (NAMES[3], "live", "", "李"),
    ]


def test_files_that_may_be_pictures_under_other_names_are_told_of(touch, capsys):
    assert len(read(touch(*NAMES, *CLUTTER, "LICENSE", "live/李/IMG_1", "live/李/2.CR2"))) == len(NAMES)
    assert "(.jpg, .mp4, ...): live/李/2.CR2, live/李/IMG_1.\n" in capsys.readouterr().err


def test_an_archive_unpacked_too_deep_reads_the_same_and_its_manifest_rules(touch):
    root = touch(*(f"export/faces/{name}" for name in NAMES), ".DS_Store", "__MACOSX/export/._1.jpg", "README.txt")
    for manifest in ("", f"path,label\n{NAMES[0]},live\n"):
        if manifest:
            (root / "export/faces/manifest.csv").write_text(manifest, encoding="utf-8")
        inner = metafas.index("folder", root / "export/faces")
        assert metafas.index("folder", root) == [entry._replace(path=f"export/faces/{entry.path}") for entry in inner]
    assert [entry.label for entry in inner] == ["live"]


def test_a_manifest_from_a_spreadsheet_on_windows(touch):
    root = touch("a/Zoë.JPG", "a/2.jpg", "a/3.jpg", "a/4.jpg", "a/5.jpg")
    rows = ["Our faces;;", "", "PATH;Label;Attack Type", "a\\zoe\u0308.jpg;Bona Fide;", ";;", "a\\2.jpg;FAKE;Print"]
    rows += [".\\a\\3.jpg;genuine;", "a/4.jpg;Real;", "a/5.jpg;spoof;print "]
    (root / "Manifest.CSV").write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    labels = {path: (label, kind) for path, label, kind, _ in read(root)}
    assert labels == dict.fromkeys(["a/Zoë.JPG", "a/3.jpg", "a/4.jpg"], ("live", "")) | dict.fromkeys(
        ["a/2.jpg", "a/5.jpg"], ("attack", "print")
    )


def test_zero_and_one_are_asked_about_and_the_columns_name_answers(touch):
    root = touch("1.jpg", "2.jpg")
    for column, labels in (("is_live", ["live", "attack"]), ("Is Attack", ["attack", "live"])):
        (root / "manifest.csv").write_text(f"path,{column}\n1.jpg,1.0\n2.jpg,0\n")
        assert [row[1] for row in read(root)] == labels
    (root / "manifest.csv").write_text("path,label\n1.jpg,1\n2.jpg,0\n")
    with pytest.raises(InputError, match=r"line 2.*Which is live here\? Rename the column is_live"):
        read(root)


def test_empty_files_dead_links_and_names_that_are_no_text_do_not_stop_the_split(touch, tmp_path, monkeypatch):
    root = touch(*(f"{kind}/{number}.jpg" for kind in ("live", "attack") for number in range(10)))
    for kind in ("live", "attack"):
        (root / kind / "empty.jpg").touch()
        (root / kind / "dead.jpg").symlink_to("gone")
    (root / "live" / os.fsdecode(b"caf\xe9.jpg")).write_text("Latin-1")
    monkeypatch.chdir(tmp_path)
    build_index(["folder"], Machine(datasets={"folder": str(root)}), tmp_path, tmp_path)
    (listing,) = load_index(tmp_path).values()
    assert len(listing.entries) == 25 and all(os.path.lexists(root / entry.path) for entry in listing.entries)
    assert make_split(listing.entries, SplitSettings(benchmark="default", frames=1))[1]
