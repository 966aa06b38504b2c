import errno
from pathlib import Path

import pytest

import metafas
from metafas.settings.machine import Machine


@pytest.mark.parametrize(
    "use",
    [
        metafas.load,
        lambda path: metafas.index("folder", path),
        lambda path: Machine(datasets={"folder": path}).root("folder"),
    ],
)
def test_a_path_that_may_not_be_reached_is_not_called_missing(use, tmp_path, monkeypatch):
    """The refusal is made up, since root is refused nothing."""

    def refuse(path):
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    monkeypatch.setattr(Path, "lstat", refuse)
    with pytest.raises(PermissionError, match="theirs"):
        use(str(tmp_path / "theirs"))
