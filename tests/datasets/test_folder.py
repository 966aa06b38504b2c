import unicodedata

import pytest

import metafas
from metafas.errors import InputError


def facts(root, *fields, dataset="folder"):
    return {e.path: tuple(getattr(e, field) for field in fields) for e in metafas.index(dataset, root)}


def test_folder_names_give_label_type_subject_and_domain(touch):
    expected = {
        "live/1.jpg": ("live", "", "", "folder"),
        "Real/Ann/1.JPG": ("live", "", "ann", "folder"),
        "attack/1.png": ("attack", "unspecified", "", "folder"),
        "attack/ann/1.png": ("attack", "unspecified", "ann", "folder"),
        "attack/ann/print/1.png": ("attack", "print", "ann", "folder"),
        "attack/Paper Mask/bo/1.mp4": ("attack", "paper mask", "bo", "folder"),
        "lab/bona_fide/1.jpg": ("live", "", "", "lab"),
        "lab/screen/1.jpg": ("attack", "screen", "", "lab"),
    }
    root = touch(*expected, "live/._1.jpg", "live/Thumbs.db", ".cache/1.jpg", "README.txt")
    (root / "live" / "loop").symlink_to(root)
    assert facts(root, "label", "attack_type", "subject", "domain") == expected


def test_a_folder_of_attack_frames_is_not_a_type_where_live_files_lie_by_clip(touch, capsys):
    root = touch("live/v1/1.jpg", "attack/v2/1.jpg", "attack/ipad screen/1.jpg", "attack/wax/v3/1.jpg")
    assert list(facts(root, "attack_type", "subject").values()) == [
        ("ipad screen", ""),
        ("unspecified", "v2"),
        ("wax", "v3"),
        ("", "v1"),
    ]
    assert "attack types (ipad screen, wax); subjects (v1, v2, v3)" in capsys.readouterr().err


def test_a_users_own_sets_are_domains_on_either_side_of_the_label(touch):
    root = touch("live/test/1.jpg", "spoof/train/wax/1.jpg", "test/spoof/1.jpg")
    assert list(facts(root, "domain", "attack_type", "subject").values()) == [
        ("test", "", ""),
        ("train", "wax", ""),
        ("test", "unspecified", ""),
    ]


def test_other_names_for_columns_are_read_and_unknown_ones_are_said(touch, capsys):
    (root := touch("1.jpg")).joinpath("manifest.csv").write_text(
        "path,label,type,Subject ID,video_id,room\n1.jpg,fake,mask,7,a,b"
    )
    assert facts(root, "attack_type", "subject", "video") == {"1.jpg": ("mask", "7", "a")}
    assert "columns room are not used" in capsys.readouterr().err


def test_videos_and_folders_of_frames_are_recordings(touch):
    root = touch("live/a.mov", "live/ann/take1/1.jpg", "live/ann/2.jpg")
    assert facts(root, "video") == {
        "live/a.mov": ("live/a.mov",),
        "live/ann/take1/1.jpg": ("take1",),
        "live/ann/2.jpg": ("",),
    }


def test_a_manifest_rules_and_what_it_omits_is_said(touch, capsys):
    decomposed = unicodedata.normalize("NFD", "a/é.jpg")
    root = touch(decomposed, "live/2.jpg", "new.jpg")
    (root / "manifest.csv").write_text(
        "Path;Label;Attack type;Subject\na\\é.jpg;Genuine;none;7\n./live/2.jpg;SPOOF;Print;\n"
    )
    expected = {decomposed: ("live", "", "7"), "live/2.jpg": ("attack", "print", "")}
    assert facts(root, "label", "attack_type", "subject") == expected
    assert facts(root / "manifest.csv", "label", "attack_type", "subject") == expected
    assert "new.jpg" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1.jpg,1", "line 2: the label is 1, and datasets disagree"),
        ("1.jpg,maybe", "line 2: the label is 'maybe'"),
        ("2.jpg,live", "do not exist: 2.jpg"),
        ("1.jpg,live\n1.jpg,attack", "line 3: 1.jpg is listed twice"),
    ],
)
def test_a_bad_manifest_is_refused(touch, rows, message):
    (root := touch("1.jpg")).joinpath("manifest.csv").write_text(f"path,label\n{rows}\n")
    with pytest.raises(InputError, match=message):
        metafas.index("folder", root)


@pytest.mark.parametrize(
    ("dataset", "names", "message"),
    [
        ("folder", [], "does not exist"),
        ("folder", ["notes.txt"], "no pictures or videos"),
        ("folder", ["live/1.jpg", "other/1.jpg"], "other/1.jpg"),
        ("folder", ["live/fake/1.jpg"], "both live and attack"),
        ("oulu-npu", ["live/1.avi"], "expected names such as"),
        ("nothing", ["live/1.jpg"], "no dataset named"),
    ],
)
def test_a_wrong_root_says_what_was_expected(touch, dataset, names, message):
    with pytest.raises(InputError, match=message):
        metafas.index(dataset, touch(*names))


def test_oulu_names(touch):
    root = touch("Train_files/1_2_03_1.avi", "Train_files/1_2_03_1.txt", "Test_files/Test_files/6_3_55_5.avi")
    assert facts(root, "label", "attack_type", "subject", "camera", "session", "instrument", dataset="oulu-npu") == {
        "Train_files/1_2_03_1.avi": ("live", "", "03", "1", "2", ""),
        "Test_files/Test_files/6_3_55_5.avi": ("attack", "replay", "55", "6", "3", "replay2"),
    }


@pytest.mark.parametrize("name", ["manifest.tsv", "manifest.csv.txt", "labels.csv"])
def test_a_table_that_is_plainly_a_manifest_rules_under_any_name(touch, name):
    root = touch("live/1.jpg", "live/2.jpg", "README.txt", "LICENSE.txt")
    rows = [("filename", "label"), ("live/1.jpg", "live"), ("live/2.jpg", "attack")]
    (root / name).write_text("\n".join(map(("\t" if name.endswith("tsv") else ",").join, rows)))
    assert facts(root, "label") == {"live/1.jpg": ("live",), "live/2.jpg": ("attack",)}


@pytest.mark.parametrize(
    "tables",
    [
        {"labels.csv": "live/1.jpg,0"},
        {"manifest.xlsx": "PK"},
        {"test_list.txt": "live/1.jpg 0"},
        {"splits/test.txt": "live/1.jpg"},
        {"labels.json": '{"live/1.jpg": 0}'},
        {"list.txt": "live/1.jpg attack"},
        {"labels.txt": "\0".join("path\tlabel\nlive/1.jpg\tattack")},
        {"annotations/labels.csv": "path,label\n../live/1.jpg,attack"},
        {"predictions.csv": "filename,label\nlive/1.jpg,live\nspoof/1.jpg,live"},
        {"misclassified.csv": "path,label\nlive/1.jpg,live"},
        {"live/manifest.csv": "path,label\n1.jpg,attack"},
        {"test.csv": "path,label\nlive/1.jpg,live", "train.csv": "path,label\nspoof/1.jpg,spoof"},
    ],
    ids=min,
)
def test_a_table_of_labels_that_cannot_be_used_stops_the_run_by_name(touch, tables):
    root = touch("live/1.jpg", "spoof/1.jpg")
    for name, text in tables.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    with pytest.raises(InputError, match=min(tables)):
        metafas.index("folder", root)


def test_a_table_of_scores_is_no_manifest(touch, capsys):
    (root := touch("live/1.jpg")).joinpath("scores.csv").write_text("path,verdict,score\nlive/1.jpg,attack,0.1")
    assert facts(root, "label") == {"live/1.jpg": ("live",)}
    assert "Not read as a manifest: scores.csv" in capsys.readouterr().err


def test_tables_that_add_nothing_to_the_folders_do_not_stop_the_run(touch):
    root = touch("train/live/1.jpg", "test/spoof/1.jpg")
    tables = {
        "label_map.csv": "id,name\n0,live\n1,spoof",
        "annotations.csv": "filename,x,y\ntrain/live/1.jpg,1,1",
        "MANIFEST.txt": "abc123  train/live/1.jpg",
        "train/metadata.csv": "file_name,label\nlive/1.jpg,live",
        "train/CLIENT_TRAIN.txt": "live/1.jpg",
    }
    for name, text in tables.items():
        (root / name).write_text(text)
    assert facts(root, "label") == {"train/live/1.jpg": ("live",), "test/spoof/1.jpg": ("attack",)}


def test_a_table_of_any_name_labels_files_that_nothing_else_does(touch):
    (root := touch("all/1.jpg")).joinpath("Faces 2024.csv").write_text("image,label,phase\nall/1.jpg,spoof,Test")
    assert facts(root, "label", "subset") == {"all/1.jpg": ("attack", "test")}
