"""A user's own division into training, validation and test files, as the names of folders and domains give it."""

import re
from collections.abc import Sequence

from metafas.errors import InputError
from metafas.records.index import Entry

# The values of `Entry.subset`. ANY leaves the choice to the benchmark, whatever the names say.
TRAIN, DEV, TEST, ANY = "train", "dev", "test", "any"
TITLES = {TRAIN: "training", DEV: "validation", TEST: "testing"}
_WORDS = {
    **dict.fromkeys(["train", "training", "trainval", "trn"], TRAIN),
    **dict.fromkeys(["val", "valid", "validate", "validation", "dev", "devel", "develop", "development"], DEV),
    **dict.fromkeys(["test", "tests", "testing", "eval", "evaluate", "evaluation", "holdout", "heldout", "tst"], TEST),
}
_FILLER = (
    "sets?|subset|split|part|data|dataset|imgs?|images?|pics?|pictures?|photos?|faces?|frames?|files?|videos?|release"
)
_SET_WORD = re.compile(f"({'|'.join(_WORDS)})(?:{_FILLER})?")
WAY_OUT = (
    "Rename the folders, or add a `split` column to a manifest, "
    "with train, validation or test in each row, or `any` to let metafas choose"
)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+", re.sub(r"(hold|held)[\W_]+out", r"\1out", spaced))


def subsets_named(name: str) -> set[str]:
    """Those whose words stand in a name, as in `train_img` or `TestSet` but not in `contest` or `device`."""
    found = {_WORDS[match[1]] for word in _words(name) if (match := _SET_WORD.fullmatch(word))}
    return {TRAIN} if found == {TRAIN, DEV} else found


def _is_plain(name: str) -> bool:
    """Whether it says nothing but a subset, as `test_set` does and `test_room` or `test2` may not."""
    words = all(_SET_WORD.fullmatch(word) or re.fullmatch(_FILLER, word) for word in _words(name))
    return words and not re.search(r"\d", name)


def _meanings(names: set[str]) -> dict[str, set[str]]:
    """The subsets of each name that has any. `trainsamples` has one too, if there is also a `testsamples`."""
    meanings = {name: subsets for name in names if (subsets := subsets_named(name))}
    spellings = {name.lower(): name for name in names}
    for lower, name in spellings.items():
        for word, subset in _WORDS.items() if "train" in lower else ():
            if subset != TRAIN and (partner := spellings.get(lower.replace("train", word))):
                meanings.setdefault(name, {TRAIN})
                meanings.setdefault(partner, {subset})
    return meanings


def subset_folders(names: set[str]) -> dict[str, set[str]]:
    """Those of these folders that mark a subset, in a place where a folder could also be a person or a clip.

    `test_set` does. `dev_patel` does only if another name speaks of another subset.
    """
    meanings = _meanings(names)
    if len(set().union(*meanings.values())) > 1:
        return meanings
    return {name: subsets for name, subsets in meanings.items() if _is_plain(name)}


def subsets_of(entries: Sequence[Entry]) -> list[set[str]]:
    """For each of a user's files: what its manifest says, or else its domain and folders."""
    folders = [entry.path.split("/")[:-1] for entry in entries]
    names = [[*above, *entry.domain.split("/")] for entry, above in zip(entries, folders, strict=True)]
    shared = set.intersection(*map(set, names)) if names else set()  # what all files have cannot divide them
    meanings = subset_folders({name for above in folders for name in above} - shared)
    meanings |= _meanings({name for entry in entries for name in entry.domain.split("/")} - shared)
    plain = set(filter(_is_plain, meanings))
    subsets = []
    for entry, its_names in zip(entries, names, strict=True):
        marks = plain.intersection(its_names) or meanings.keys() & its_names  # train/test_room is for training
        subsets.append({entry.subset} if entry.subset else set().union(*(meanings[name] for name in marks)))
    return subsets


def users_subsets(entries: Sequence[Entry]) -> list[str]:
    """The one subset of each of a user's files, or nothing where none is marked."""
    subsets = []
    for entry, found in zip(entries, subsets_of(entries), strict=True):
        if TEST in found and len(found) > 1:
            both = " and ".join(title for subset, title in TITLES.items() if subset in found)
            raise InputError(f"the folders of {entry.path} mark it for both {both}. Which is it for? {WAY_OUT}")
        subsets.append(next((subset for subset in (ANY, TEST, DEV, TRAIN) if subset in found), ""))
    return subsets
