import numpy as np
import pytest

from metafas.errors import InputError
from metafas.runtime import per_file as module
from metafas.runtime.per_file import AGAIN, PART_VARIABLE, per_file
from metafas.runtime.resuming import WorkFolder


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Returns the files that had to be done, having checked every result."""
    monkeypatch.setattr(module, "PIECE_BYTES", 20)

    def each(numbers, key="key", stop_at=None):
        done = []

        def do(number):
            if number == stop_at:
                raise KeyboardInterrupt
            done.append(number)
            return {"square": np.array(number**2), **({AGAIN: np.array(True)} if number < 0 else {})}

        results = per_file(do, {f"k{number}": number for number in numbers}, WorkFolder(tmp_path, key), 2, "")
        assert [int(result["square"]) for result in results] == [number**2 for number in numbers]
        return sorted(done)

    return each


def test_only_new_files_and_those_that_failed_are_done(run):
    assert run([-1, *range(10)]) == [-1, *range(10)]
    assert run([-1, *range(5), 77, *range(5, 10)]) == [-1, 77]
    assert run(range(10), key="other settings") == [*range(10)]


def test_an_interrupted_run_goes_on(run):
    with pytest.raises(KeyboardInterrupt):
        run(range(10), stop_at=7)
    assert run(range(10)) == [6, 7, 8, 9]


def test_a_file_that_has_left_leaves_nothing_behind(run, tmp_path):
    run(range(10), key="old"), run(range(10))
    assert run([0, 1, 9]) == []
    assert sorted(name for file in tmp_path.iterdir() for name in np.load(file)) == [f"k{n}.square" for n in (0, 1, 9)]


def test_parts_share_the_files_and_leave_nothing_to_do(run, monkeypatch):
    for part in ("1/2", "2/2"):
        monkeypatch.setenv(PART_VARIABLE, part)
        with pytest.raises(SystemExit):
            run(range(10))
    monkeypatch.delenv(PART_VARIABLE)
    assert run(range(10)) == []


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-30], lambda data: data.replace(b"\x51\0\0\0\0\0\0\0", b"\x52" * 8)]
)
def test_a_damaged_piece_is_refused_by_name(run, tmp_path, damage):
    run([9])
    (file,) = tmp_path.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(InputError, match=f"{file.name} is damaged"):
        run([9])
