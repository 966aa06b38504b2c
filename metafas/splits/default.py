"""The benchmark for any data: hold out a domain, else subjects, else the end of each folder."""

from collections.abc import Sequence

from metafas.datasets import subsets as named
from metafas.datasets.subsets import ANY, TITLES, WAY_OUT, users_subsets
from metafas.errors import InputError, some
from metafas.records.index import Entry
from metafas.records.labels import ATTACK, LIVE
from metafas.records.split import EITHER, QUERY, STRANGERS, SUPPORT, TEST, TRAIN, VALIDATION
from metafas.runtime.sorting import grouped, natural_order
from metafas.splits.benchmark import Fold, Part
from metafas.splits.divide import divide, later_subjects, way_of

TEST_SHARE, VALIDATION_SHARE, QUERY_SHARE = 0.3, 0.35, 0.62


def folds(entries: list[Entry]) -> list[Fold]:
    """One fold if the user has divided the files. Otherwise, fold n holds out the n-th domain from the end by name."""
    for label in (LIVE, ATTACK):
        if not any(entry.label == label for entry in entries):
            raise InputError(f"the data has one class only; add some {label} files, in a folder named {label}/")
    if several := len({entry.dataset for entry in entries}) > 1:  # each numbers its own people
        entries = [entry._replace(subject=entry.subject and f"{entry.dataset}/{entry.subject}") for entry in entries]
    subsets = iter(users_subsets([entry for entry in entries if entry.dataset == "folder"]))

    def subset(entry: Entry) -> str:
        """A dataset's own division holds when it is alone. Among several, each is a domain to be held out whole."""
        if entry.dataset == "folder":
            return next(subsets)
        return ANY if several else entry.subset or ANY

    entries = [entry._replace(subset=subset(entry)) for entry in entries]
    entries, notes = _without_copies(entries)
    domains = grouped(entries, lambda entry: entry.domain)
    mixed = [name for name, files in domains.items() if len(set(map(_label, files))) == 2]
    if not mixed:
        raise InputError(
            f"no domain ({some(list(domains))}) has both live and attack files, so a model would learn the domain "
            "and not the attack. Record both classes in one setting or, if they were, give them the same domain"
        )
    usable = [entry for entry in entries if entry.domain in mixed]
    strangers = [entry for entry in entries if entry.domain not in mixed]
    if strangers:
        lone = some([name for name in domains if name not in mixed])
        notes.append(f"Domains with one class ({lone}) are scored as strangers and never learned from.")
    marks = {entry.subset for entry in usable}
    if marks & TITLES.keys() and marks != {named.TRAIN} and len({entry.subset for entry in entries}) > 1:
        return [_users_fold(usable, strangers, notes)]
    if len(mixed) == 1:
        known, test, how = divide(usable, TEST_SHARE, _label)
        return [_fold(known, test, strangers, [f"The test set was divided from the rest {how}.", *notes])]
    result = []
    for held_out in sorted(mixed, key=natural_order)[::-1]:
        others = [entry for entry in usable if entry.domain != held_out]
        known, test, sharing = _without_shared_people(others, domains[held_out])
        result.append(
            _fold(known, test, strangers, [f"Held out for testing: the domain {held_out}.", *sharing, *notes])
        )
    return result


def _users_fold(entries: list[Entry], strangers: list[Entry], notes: list[str]) -> Fold:
    """The division that the user made. Without a test set, their validation files are held out in its place."""
    files = grouped(entries, lambda entry: entry.subset)
    marked = next(files[subset][0] for subset in TITLES if subset in files)
    # Beside a test set alone, the rest is plainly for training. Otherwise it could be the test set, by another name.
    if "" in files and (named.TRAIN in files or named.TEST not in files):
        raise InputError(
            f"{marked.path} is marked for {TITLES[marked.subset]}, but {files[''][0].path} is not marked. "
            f"Is it for training, validation or testing? {WAY_OUT}"
        )
    held_out = next((subset for subset in (named.TEST, named.DEV) if subset in files), None)
    if not held_out:  # files for training, and others that the user leaves to us
        known, test, how = divide(files[ANY], TEST_SHARE, _label)
        lead = f"The test set was divided from the files that are not marked for training {how}."
        return _fold(files[named.TRAIN] + known, test, strangers, [lead, *notes])
    known, test, sharing = _without_shared_people([e for e in entries if e.subset != held_out], files[held_out])
    sets = {TITLES[held_out]: test, "training": [entry for entry in known if entry.subset != named.DEV]}
    if validation := [entry for entry in known if entry.subset == named.DEV]:
        sets["validation"] = validation
    for title, members in sets.items():
        if lacking := {LIVE, ATTACK} - set(map(_label, members)):
            raise InputError(f"the files for {title} include no {min(lacking)} file; add some, or mark others")
    domains = sorted({entry.domain for entry in test}, key=natural_order)
    lead = f"Held out for testing: the {len(test):,} files that are marked for {TITLES[held_out]}, in {some(domains)}."
    return _fold(sets["training"], test, strangers, [lead, *sharing, *notes], validation)


def _label(entry: Entry) -> str:
    return entry.label


def _without_copies(entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """Keep one of each set of identical files, or one picture could be both learned and tested."""
    copies = grouped(entries, lambda entry: entry.digest or (entry.dataset, entry.path)).values()
    for files in copies:
        if len(labelled := {entry.label: entry.path for entry in files}) > 1:
            raise InputError(f"{labelled[LIVE]} (live) and {labelled[ATTACK]} (attack) are the same file; remove one")
    dropped = [entry.path for files in copies for entry in files[1:]]
    return [files[0] for files in copies], [f"Left out as copies of other files: {some(dropped)}."] if dropped else []


def _without_shared_people(known: list[Entry], test: list[Entry]) -> tuple[list[Entry], list[Entry], list[str]]:
    """Give each person who appears on both sides to one of them."""
    shared = {entry.subject for entry in known} & {entry.subject for entry in test} - {""}
    if not shared:
        return known, test, []
    tested = later_subjects([entry for entry in test if entry.subject in shared], TEST_SHARE, _label)
    apart = [e for e in known if e.subject not in tested], [e for e in test if e.subject not in shared - tested]
    if all(len(set(map(_label, side))) == 2 for side in apart):
        return *apart, [f"{len(shared)} subjects also appear in other domains; each was kept on one side only."]
    return known, test, ["It shares its people with training, since there are too few to keep apart."]


def _fold(
    known: list[Entry], test: list[Entry], strangers: list[Entry], notes: list[str], given: Sequence[Entry] = ()
) -> Fold:
    """Validation is the files `given` for it, or else a part of those `known`."""
    if given:
        train, validation, how = known, list(given), "as the files are marked"
        known = train + validation
    else:
        train, validation, how = divide(known, VALIDATION_SHARE, _label)
    way = "{domain}/{label}/{attack_type}"
    if len({entry.modality for entry in known}) > 1:
        way += "/{modality}"
    parts, notes = [Part(TRAIN, EITHER, train, way)], [*notes, f"Validation was divided from training {how}."]
    for name, files in ((VALIDATION, validation), (TEST, test)):
        support, query, how = divide(files, QUERY_SHARE, way_of)
        parts += [Part(name, SUPPORT, support, way), Part(name, QUERY, query, way)]
        notes.append(f"In the {name} set, support and query were divided {how}.")
    if untested := sorted({entry.attack_type for entry in known} - {entry.attack_type for entry in test}):
        notes[0] += f" The test set has no attacks of type {some(untested, 10)}, so no figure covers them."
    met = {entry.subject for entry in known + test} - {""}
    if acquainted := [entry.path for entry in strangers if entry.subject in met]:
        notes.append(f"Not used as strangers, since their subjects appear in other domains: {some(acquainted)}.")
    parts.append(Part(STRANGERS, QUERY, [entry for entry in strangers if entry.subject not in met], way))
    return Fold(parts, notes, subjects_apart=False)
