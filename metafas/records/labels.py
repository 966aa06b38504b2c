"""The two labels, and the words that people use for them."""

import re

from metafas.errors import InputError
from metafas.runtime.user_tables import Line

LIVE, ATTACK = "live", "attack"
UNKNOWN_ATTACK = "unspecified"

_WORDS = {
    **dict.fromkeys(["live", "real", "genuine", "bonafide"], LIVE),
    **dict.fromkeys(["attack", "attacks", "spoof", "spoofs", "spoofed", "fake", "fakes"], ATTACK),
}
_FLAGS = {"is_live": True, "is_attack": False, "is_bonafide": True}
LABEL_COLUMNS = ["label", *_FLAGS]


def label_of(word: str) -> str | None:
    return _WORDS.get(re.sub(r"[\s_-]", "", word.lower()))


def label_in(line: Line) -> str:
    """From the column `label`, or from a column of yes and no whose name says which is live."""
    if (column := next((name for name in _FLAGS if name in line.cells and "label" not in line.cells), None)) is None:
        if label := label_of(word := line.cells["label"]):
            return label
        if re.fullmatch(r"[+-]?[01]([.,]0*)?|true|false", word.lower()):
            raise InputError(
                f"{line.where}: the label is {word}, and datasets disagree on what that means. Which is live here? "
                "Rename the column is_live if 1 is, and is_attack if 0 is; or write live and attack"
            )
        raise InputError(f"{line.where}: the label is {word!r}; write live or attack")
    # Tools differ on what numbers mean under Bob's name.
    answers = {"true": True, "false": False} | ({} if column == "is_bonafide" else {"1": True, "0": False})
    if (word := re.sub("[.,]0*$", "", line.cells[column].lower())) not in answers:
        raise InputError(f"{line.where}: {column} is {word!r}, which tools read differently; write True or False")
    return LIVE if answers[word] == _FLAGS[column] else ATTACK
