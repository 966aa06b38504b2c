from typing import NamedTuple

import pytest

from metafas.errors import InputError
from metafas.runtime.tables import read_table, write_table
from metafas.runtime.user_tables import read_user_table


class Row(NamedTuple):
    name: str
    count: int
    score: float


def test_text_survives_and_is_no_formula(tmp_path):
    rows = [Row(name, -1, -0.1 / 3) for name in ("=1+1", "'=1", "-x", "'plain", 'a,"b"\nc', "été", "\udcff", "")]
    write_table(tmp_path / "t.csv", Row, rows)
    assert read_table(tmp_path / "t.csv", Row) == rows
    assert (tmp_path / "t.csv").read_bytes().splitlines()[1].startswith(b"'=1+1,-1,-0.03")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffpath,attack_type\r\na b.jpg,print\r\n",
        "My pictures, 2027\n\n Path ; Attack Type\n;\na b.jpg ; print\n",
        "path\tattack_type\t\na b.jpg\tprint\t\npath\tattack_type\t\n",
        '"path", "attack_type"\r"a b.jpg", "print"\r',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    (line,) = read_user_table(tmp_path / "t.csv", [["path"], ["attack_type"]])
    assert (line.cells["path"], line.cells["attack_type"]) == ("a b.jpg", "print")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"label,score\nlive,0,9\n", "line 2: more cells"),
        (b"label,score,score\nlive,1,2\n", "two columns named score"),
        (b"live,0.9\n", "needs a header row"),
        ("label,score\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_user_table(tmp_path / "t.csv", [["label"], ["score"]])
