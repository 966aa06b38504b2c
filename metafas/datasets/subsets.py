"""A user's own division into training, validation and test files, as the names of folders and domains give it."""

import re
from collections.abc import Iterable, Sequence

from metafas.errors import InputError
from metafas.records.index import Entry

# The values of `Entry.subset`. ANY leaves the choice to the benchmark, whatever the names say.
TRAIN, DEV, TEST, ANY = "train", "dev", "test", "any"
TITLES = {TRAIN: "training", DEV: "validation", TEST: "testing"}
_WORDS = {
    **dict.fromkeys(["train", "training", "trainval"], TRAIN),
    **dict.fromkeys(["val", "valid", "validate", "validation", "dev", "devel", "develop", "development"], DEV),
    **dict.fromkeys(["test", "tests", "testing", "eval", "evaluate", "evaluation", "holdout", "heldout"], TEST),
}
_FILLER = (
    "sets?|subset|split|part|data|dataset|imgs?|images?|pics?|pictures?|photos?|faces?|frames?|files?|videos?|release"
)
_SET_WORD = re.compile(f"({'|'.join(_WORDS)})(?:{_FILLER})?")
WAY_OUT = "Rename the folders, or give a manifest a `split` column of train, validation and test, or of any"


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+", re.sub(r"(hold|held)[\W_]+out", r"\1out", spaced))


def subsets_named(name: str) -> set[str]:
    """Those whose words stand in a name, as in `train_img` or `TestSet` but not in `contest` or `device`."""
    found = {_WORDS[match[1]] for word in _words(name) if (match := _SET_WORD.fullmatch(word))}
    return {TRAIN} if found == {TRAIN, DEV} else found


def subset_folders(names: Iterable[str]) -> set[str]:
    """Those of these folders that mark a subset, in a place where a folder could also be a person or a clip.

    `test_set` does. `dev_patel` does only if another name speaks of another subset.
    """
    named = {name: subsets for name in names if (subsets := subsets_named(name))}
    if len(set().union(*named.values())) > 1:
        return set(named)
    return {name for name in named if all(_SET_WORD.fullmatch(w) or re.fullmatch(_FILLER, w) for w in _words(name))}


def users_subsets(entries: Sequence[Entry]) -> list[str]:
    """For each of a user's files: its subset by the manifest, or else by its domain and folders, or else nothing."""
    folders = [entry.path.split("/")[:-1] for entry in entries]
    names = [[*above, *entry.domain.split("/")] for entry, above in zip(entries, folders, strict=True)]
    shared = set.intersection(*map(set, names)) if names else set()  # what all files have cannot divide them
    marking = subset_folders({name for above in folders for name in above} - shared)
    marking |= {name for entry in entries for name in entry.domain.split("/")} - shared
    meanings = {name: subsets_named(name) for name in marking}
    subsets = []
    for entry, its_names in zip(entries, names, strict=True):
        found = {entry.subset} if entry.subset else set().union(*(meanings.get(name, ()) for name in its_names))
        if TEST in found and len(found) > 1:
            both = " and ".join(title for subset, title in TITLES.items() if subset in found)
            raise InputError(f"the names of {entry.path} speak of {both}. Which is it for? {WAY_OUT}")
        subsets.append(next((subset for subset in (ANY, TEST, DEV, TRAIN) if subset in found), ""))
    return subsets
