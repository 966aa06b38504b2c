"""`metafas init --update`: bring a project's code, graph and settings up to this version."""

import copy
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from metafas.errors import InputError, user_path
from metafas.project.files import GRAPH, PACKAGE, TEMPLATE, copy_into, digest, originals, read_record
from metafas.runtime.outputs import atomic_file
from metafas.runtime.progress import say
from metafas.settings.loading import PARAMS, as_yaml, editable, flow_list, load
from metafas.settings.machine import MACHINE_FILE
from metafas.settings.params import Params

PER_METHOD = ("network", "pretrain", "meta_train")  # the sections whose keys are the user's own methods
# Version 0.1 had a matrix for each family of methods, with names such as these.
_FAMILIES = "depth|classifier|backbone|custom"
_FAMILY_STAGE = re.compile(rf"(pretrain|meta_train|evaluate)_({_FAMILIES})(_baseline)?")


def update(folder: str | os.PathLike[str]) -> list[str]:
    """Bring a project up to this version, keeping the user's settings, comments and edits.

    It says what it changed and what it could not. It returns the files that it left alone because they were edited.
    """
    project = user_path(folder)
    record = read_record(project)
    if PACKAGE.parent.resolve() == project.resolve():
        raise InputError("this is the project's own copy of metafas; run the installed `metafas init --update`")
    # The settings and the graph are read before any is written, so that a broken one leaves all as it was.
    params, machine, graph = editable(project / PARAMS), _if_there(project / MACHINE_FILE), _if_there(project / GRAPH)
    by_family = any(map(_FAMILY_STAGE.fullmatch, graph.get("stages", ())))

    for name, values, notes in (
        (PARAMS, params, list(_migrate_params(params))),
        (MACHINE_FILE, machine, list(_migrate_machine(machine))),
    ):
        if notes:
            _write(project / name, values)
            say("\n".join(f"{name}: {note}" for note in notes))
    if by_family and digest(project / GRAPH) != record.get(GRAPH):
        _carry_over_stages(graph, project)
        record[GRAPH] = digest(TEMPLATE / GRAPH)
    edited = copy_into(project, record)
    if by_family:
        _forget_renamed_stages(project)
    for note in _left_to_do(project, edited):
        say(note)
    return edited


def _if_there(file: Path) -> Any:
    return editable(file) if file.is_file() else {}


def _migrate_params(params: Any) -> Iterator[str]:
    """Change the settings in place, and describe each change."""
    defaults = editable(TEMPLATE / PARAMS)
    for section, keys in defaults.items():
        if section not in params:
            params[section] = keys
            yield f"added the section {section}."
        elif section not in PER_METHOD and isinstance(params[section], dict):
            for key in [key for key in keys if key not in params[section]]:
                params[section][key] = keys[key]
                yield f"added {section}.{key}."
    compare = params["compare"]
    by_family = [key for key in ("meta", "baselines") if isinstance(compare, dict) and isinstance(compare[key], dict)]
    for key in by_family:
        families = compare[key]
        compare[key] = flow_list([name for family in _FAMILIES.split("|") for name in families.get(family) or []])
        _keep_comments(families, compare, key)
        yield f"compare.{key} is now one list."
    for method in compare["meta"] if by_family else ():
        if method not in compare["baselines"]:
            compare["baselines"].append(method)
            params["pretrain"].setdefault(
                method, copy.deepcopy(params["pretrain"].get("cs", defaults["pretrain"]["cs"]))
            )
            yield f"{method} is now a baseline too, as every meta-learner is compared with its network fine-tuned."


def _keep_comments(section: Any, parent: Any, key: str) -> None:
    """Comments inside a section that has become one line go above that line."""
    if not section.fa.flow_style() and (comments := re.findall(r"#\s?(.*)", as_yaml(section).decode())):
        parent.ca.items.pop(key, None)
        parent.yaml_set_comment_before_after_key(key, before="\n".join(comments), indent=2)


def _migrate_machine(machine: Any) -> Iterator[str]:
    if "float32" in machine:
        del machine["float32"]
        yield "removed float32. It is now the default, and network.M.precision in params.yaml changes it."


def _carry_over_stages(old: Any, project: Path) -> None:
    """An edited graph of version 0.1 lists files that are gone, so it cannot stay. Its added stages can."""
    new, backup = editable(TEMPLATE / GRAPH), project / f"{GRAPH}.before-update"
    added = [name for name in old["stages"] if name not in new["stages"] and not _FAMILY_STAGE.fullmatch(name)]
    shutil.copyfile(project / GRAPH, backup)
    for name in added:
        new["stages"][name] = old["stages"][name]
    if added:
        _write(project / GRAPH, new)
    else:
        shutil.copyfile(TEMPLATE / GRAPH, project / GRAPH)
    kept = f"Your stages {', '.join(added)} are in the new one; check their deps. " if added else ""
    say(f"{GRAPH} was edited, and has been replaced. {kept}Copy any other edit from {backup.name}.")


def _forget_renamed_stages(project: Path) -> None:
    """DVC would read and write their long entries for ever."""
    if (file := project / "dvc.lock").is_file():
        lock = editable(file)
        for name in [name for name in lock.get("stages", ()) if _FAMILY_STAGE.fullmatch(name.partition("@")[0])]:
            del lock["stages"][name]
        _write(file, lock)


def _left_to_do(project: Path, edited: list[str]) -> Iterator[str]:
    ours = originals()
    for name in edited:
        if name in ours:
            yield (
                f"Kept your edited {name}, which this version also changes. "
                "To get the new one, move yours away, update again and repeat your edit."
            )
        else:
            yield f"Kept your edited {name}, but its code has moved and it is no longer used. Carry your edit over."
    folders = {Path(name).parent for name in ours}
    for file in sorted(project.glob("metafas/**/*.py")):
        if (name := file.relative_to(project).as_posix()) not in edited and Path(name).parent not in folders:
            yield f"Your {name} is in a folder that is no longer used. Move it to where that folder's files went."
    for pattern in _if_there(project / "infra/cluster.yaml").get("resources") or ():
        if re.search(
            r"(pretrain|meta_train|evaluate)_(?!baseline|colour|external)|_(depth|classifier|backbone|custom)",
            pattern.partition("@")[0],
        ):
            yield (
                f"infra/cluster.yaml: the pattern {pattern} uses an old stage name. "
                "Stages are now named like meta_train@dr-5-1-0, so write one like meta_train@*."
            )
    try:
        load(Params, file=project / PARAMS)
    except InputError as error:
        yield f"Mend this before `dvc repro`: {error}"


def _write(file: Path, values: Any) -> None:
    with atomic_file(file) as stream:
        stream.write(as_yaml(values))
