"""The benchmarks for any data. The default holds out domains, else subjects, else the end of each folder."""

from itertools import cycle

from metafas.datasets import subsets as named
from metafas.datasets.subsets import ANY, TITLES, WAY_OUT, users_subsets
from metafas.errors import InputError, some
from metafas.records.index import Entry
from metafas.records.labels import ATTACK, LIVE
from metafas.records.split import EITHER, QUERY, STRANGERS, SUPPORT, TEST, TRAIN, VALIDATION, VALIDATION_STRANGERS
from metafas.runtime.sorting import grouped, natural_order
from metafas.splits.benchmark import Fold, Part
from metafas.splits.divide import Division, divide, later_subjects, way_of

TEST_SHARE, VALIDATION_SHARE, QUERY_SHARE = 0.3, 0.35, 0.62
FOLDS = 4  # With at least so many domains, each fold tests on its share of them, and validates on others.
VALIDATION_DOMAINS = 0.2  # of them all


def folds(entries: list[Entry]) -> list[Fold]:
    """One fold if the user has divided the files. Otherwise, fold n holds out the n-th domain from the end by name,
    with every fourth one before it.
    """
    domains, strangers, notes = _by_domain(entries)
    usable = [entry for files in domains.values() for entry in files]
    marks = {entry.subset for entry in usable}
    if marks & TITLES.keys() and marks != {named.TRAIN} and len({entry.subset for entry in usable + strangers}) > 1:
        return [_users_fold(usable, strangers, notes)]
    if len(domains) == 1:
        known, test, how = divide(usable, TEST_SHARE, _label)
        return [_fold(known, test, strangers, [f"The test set was divided from the rest {how}.", *notes])]
    return _domain_folds(domains, strangers, notes)


def cross_source_folds(entries: list[Entry]) -> list[Fold]:
    """Every source is tested once, whatever division the files have."""
    domains, strangers, notes = _by_domain(entries)
    if len(domains) < FOLDS:
        raise InputError(
            f"cross-source needs {FOLDS} domains that have both live and attack files, and there are only "
            f"{some(list(domains))}; use the default benchmark"
        )
    return _domain_folds(domains, strangers, notes)


def train_dev_test_folds(entries: list[Entry]) -> list[Fold]:
    """The data's own division, whole. Without a development set, the last training subjects stand in for one."""
    files = grouped(_with_subsets(entries, alone=True), lambda entry: entry.subset)
    train, dev, test = (files.get(subset, []) for subset in (named.TRAIN, named.DEV, named.TEST))
    if not train or not test:
        raise InputError(f"train-dev-test needs files that are marked for training and for testing. {WAY_OUT}")
    notes = ["The data's own training and test sets are used whole, even where they share people."]
    if not dev:
        train, dev, how = divide(train, VALIDATION_SHARE, _label)
        notes.append(f"There is no development set, so validation was divided from training {how}.")
    if unmarked := [entry.path for subset in ("", ANY) for entry in files.get(subset, [])]:
        notes.append(f"Left out, since nothing marks their set: {some(unmarked)}.")
    places = ((TRAIN, EITHER, train), (VALIDATION, QUERY, dev), (TEST, QUERY, test))
    return [Fold([Part(*place, _way(entries)) for place in places], notes, subjects_apart=False)]


def _with_subsets(entries: list[Entry], *, alone: bool) -> list[Entry]:
    """A dataset's own division holds when it is `alone`. Otherwise it is a domain, to be held out whole."""
    subsets = iter(users_subsets([entry for entry in entries if entry.dataset == "folder"]))
    return [
        entry._replace(subset=next(subsets) if entry.dataset == "folder" else (alone and entry.subset) or ANY)
        for entry in entries
    ]


def _by_domain(entries: list[Entry]) -> tuple[dict[str, list[Entry]], list[Entry], list[str]]:
    """The files of each domain that has both classes, the files of the others, and notes."""
    for label in (LIVE, ATTACK):
        if not any(entry.label == label for entry in entries):
            raise InputError(f"the data has one class only; add some {label} files, in a folder named {label}/")
    if several := len({entry.dataset for entry in entries}) > 1:  # each numbers its own people
        entries = [entry._replace(subject=entry.subject and f"{entry.dataset}/{entry.subject}") for entry in entries]
    entries, notes = _without_copies(_with_subsets(entries, alone=not several))
    domains = grouped(entries, lambda entry: entry.domain)
    mixed = {name: files for name, files in domains.items() if len(set(map(_label, files))) == 2}
    if not mixed:
        raise InputError(
            f"no domain ({some(list(domains))}) has both live and attack files, so a model would learn the domain "
            "and not the attack. Record both classes in one setting or, if they were, give them the same domain"
        )
    if lone := [name for name in domains if name not in mixed]:
        notes.append(f"Domains with one class ({some(lone)}) give the strangers, who are scored apart.")
    return mixed, [entry for name in lone for entry in domains[name]], notes


def _domain_folds(domains: dict[str, list[Entry]], strangers: list[Entry], notes: list[str]) -> list[Fold]:
    names, result = sorted(domains, key=natural_order)[::-1], []
    for number in range(min(FOLDS, len(names))):
        tested = names[number::FOLDS]
        others = [entry for name, files in domains.items() if name not in tested for entry in files]
        known, test, sharing = _without_shared_people(others, [entry for name in tested for entry in domains[name]])
        lead = f"Held out for testing: the domain{'s' if len(tested) > 1 else ''} {some(tested[::-1], 10)}."
        validated = names[(number + 1) % FOLDS :: FOLDS][: round(VALIDATION_DOMAINS * len(names))]
        train, validation = ([e for e in known if (e.domain in validated) is side] for side in (False, True))
        if len(names) < FOLDS or any(len(set(map(_label, side))) < 2 for side in (train, validation)):
            result.append(_fold(known, test, strangers, [lead, *sharing, *notes]))
        else:
            train, validation, _ = _without_shared_people(train, validation)
            shared = _people(train) & _people(validation)
            also = ", though too few people are there to keep them apart" if shared else ""
            given = Division(train, validation, f"by domain, and has {some(validated[::-1], 10)}{also}")
            result.append(_fold(train + validation, test, strangers, [lead, *sharing, *notes], given))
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
    given = Division(sets["training"], validation, "as the files are marked") if validation else None
    return _fold(known, test, strangers, [lead, *sharing, *notes], given)


def _label(entry: Entry) -> str:
    return entry.label


def _people(entries: list[Entry]) -> set[str]:
    return {entry.subject for entry in entries} - {""}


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
    shared = _people(known) & _people(test)
    if not shared:
        return known, test, []
    tested = later_subjects([entry for entry in test if entry.subject in shared], TEST_SHARE, _label)
    apart = [e for e in known if e.subject not in tested], [e for e in test if e.subject not in shared - tested]
    if all(len(set(map(_label, side))) == 2 for side in apart):
        return *apart, [f"{len(shared)} subjects also appear in other domains; each was kept on one side only."]
    return known, test, ["It shares its people with training, since there are too few to keep apart."]


def _way(entries: list[Entry]) -> str:
    several = len({entry.modality for entry in entries}) > 1
    return "{domain}/{label}/{attack_type}/{modality}" if several else "{domain}/{label}/{attack_type}"


def _fold(
    known: list[Entry], test: list[Entry], strangers: list[Entry], notes: list[str], given: Division | None = None
) -> Fold:
    """Training and validation share the files that are `known`, as `given` if it is."""
    (train, validation, how), way = given or divide(known, VALIDATION_SHARE, _label), _way(known)
    parts, notes = [Part(TRAIN, EITHER, train, way)], [*notes, f"Validation was divided from training {how}."]
    for name, files in ((VALIDATION, validation), (TEST, test)):
        support, query, how = divide(files, QUERY_SHARE, way_of)
        parts += [Part(name, SUPPORT, support, way), Part(name, QUERY, query, way)]
        notes.append(f"In the {name} set, support and query were divided {how}.")
    if untested := sorted({entry.attack_type for entry in known} - {entry.attack_type for entry in test}):
        notes[0] += f" The test set has no attacks of type {some(untested, 10)}, so no figure covers them."
    met = _people(known + test)
    if acquainted := [entry.path for entry in strangers if entry.subject in met]:
        notes.append(f"Not used as strangers, since their subjects appear in other domains: {some(acquainted)}.")
    spare, validating, testing = _divide_strangers([entry for entry in strangers if entry.subject not in met])
    parts += [Part(VALIDATION_STRANGERS, QUERY, validating, way), Part(STRANGERS, QUERY, testing, way)]
    return Fold(parts, notes, subjects_apart=False, spare=Part(TRAIN, EITHER, spare, way))


def _divide_strangers(entries: list[Entry]) -> tuple[list[Entry], list[Entry], list[Entry]]:
    """Live files to learn from, and strangers for validation and for testing. A file stays in a set that it names."""
    marked = grouped(entries, lambda entry: entry.subset if entry.subset in TITLES else ANY)
    spare, validating, testing, free = (marked.get(key, []) for key in (named.TRAIN, named.DEV, named.TEST, ANY))
    if len(domains := grouped(free, lambda entry: entry.domain)) >= FOLDS:
        for files, side in zip(domains.values(), cycle([testing, validating, spare, spare]), strict=False):
            side += files
    else:
        rest, tested, _ = divide(free, TEST_SHARE, way_of)
        learned, validated, _ = divide(rest, VALIDATION_SHARE, way_of)
        spare, validating, testing = spare + learned, validating + validated, testing + tested
    tested_people, held_out = _people(testing), _people(testing + validating)
    validating = [entry for entry in validating if entry.subject not in tested_people]
    by_label = grouped((entry for entry in spare if entry.subject not in held_out), _label)
    return by_label.get(LIVE, []), validating + by_label.get(ATTACK, []), testing
