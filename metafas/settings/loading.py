"""Read a YAML file into typed settings, naming every key at fault, and change values in one."""

import io
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import YAMLError

from metafas.errors import InputError

PARAMS = Path("params.yaml")
MAX_BYTES = 2**20
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_CHOICES = {
    "datasets",
    "benchmark",
    "frames",
    "source",
    "start",
    "name",
    "output",
    "loss",
    "precision",
    "step_size",
    "threshold",
}


def load[T](kind: type[T], key: str = "", file: Path = PARAMS) -> T:
    """The settings under a dotted `key`, or the whole file. The YAML is read as DVC reads it (version 1.2)."""
    values = _read(file, YAML(typ="safe", pure=True))
    values = _in_lower_case(values, "") if file.name == PARAMS.name else values
    for name in filter(None, key.split(".")):
        if not isinstance(values, dict) or name not in values:
            raise InputError(f"{file}: {key} is missing")
        values = values[name]
    return validated(kind, values, file, key)


def _read(file: Path, yaml: YAML) -> Any:
    try:
        if file.stat().st_size > MAX_BYTES and file.suffix != ".lock":
            raise InputError(f"{file} is larger than the limit of {MAX_BYTES >> 20} MB")
        return yaml.load(file.read_text(encoding="utf-8-sig")) or {}
    except FileNotFoundError:
        raise InputError(f"there is no {file} here; run this in a project made by `metafas init`") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {error}") from None


def _in_lower_case(value: Any, key: object) -> Any:
    """Words that are chosen from a list. DVC reads keys and methods' names too, and to it their case matters."""
    if isinstance(value, dict) and key != "arguments":
        return {name: _in_lower_case(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_in_lower_case(item, key) for item in value]
    return value.lower() if key in _CHOICES and isinstance(value, str) and not {".", "/"} & set(value) else value


def validated[T](kind: type[T], values: object, file: Path, key: str) -> T:
    """`file` and `key` say where the values stand, for messages."""
    parents, text = key.split(".") if key else [], json.dumps(values, default=str)
    try:
        # As JSON, strict validation takes mappings for dataclasses and lists for tuples.
        return TypeAdapter(kind).validate_json(text, strict=True)
    except ValidationError as error:
        faults, mended = error.errors(), json.loads(text)
    for fault in faults:
        if fault["type"] in ("int_type", "float_type"):
            mended = _unquoted(mended, fault["loc"])
    if json.dumps(mended) != text:
        return validated(kind, mended, file, key)
    raise InputError("\n".join(f"{file}: {_explain(fault, parents)}" for fault in faults))


def _unquoted(value: Any, place: Sequence[Any]) -> Any:
    """With the text at that place read as a number, if it is one."""
    if place and isinstance(value, dict | list) and place[0] in (value if type(value) is dict else range(len(value))):
        value[place[0]] = _unquoted(value[place[0]], place[1:])
    return json.loads(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value


def _explain(fault: Mapping[str, Any], parents: list[str]) -> str:
    name = ".".join(map(str, [*parents, *fault["loc"]]))
    if name in ("compare.meta", "compare.baselines") and isinstance(fault["input"], dict):
        return f"{name} is one list of methods, such as [dr, cs]; `metafas init . --update` converts it"
    match fault["type"]:
        case "unexpected_keyword_argument":
            return f"{name} is not a setting; check its spelling and indentation"
        case "missing":
            return f"{name} is missing"
        case "value_error":
            return f"{name}.{fault['ctx']['error']}".lstrip(".")
    reason = fault["msg"].replace("Input", "it").replace("an object", "a section of keys").replace("array", "list")
    return f"{name or 'the file'} is {json.dumps(fault['input'], ensure_ascii=False)}, but {reason}"


def editable(file: Path) -> Any:
    """A file's values, with their comments and layout, for `as_yaml` to write back."""
    if not isinstance(values := _read(file, _editor()), dict):
        raise InputError(f"{file} should hold keys and their values")
    return values


def as_yaml(values: Any) -> bytes:
    _editor().dump(values, stream := io.BytesIO())
    return stream.getvalue()


def _editor() -> YAML:
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 200, True
    return yaml


def flow_list(items: Sequence[object]) -> CommentedSeq:
    """A list that is written on one line."""
    written = CommentedSeq(items)
    written.fa.set_flow_style()
    return written


def write_settings(file: Path, values: Mapping[str, Any]) -> None:
    """`values` are by dotted key."""
    params = editable(file)
    for key, value in values.items():
        *parents, name = key.split(".")
        section = params
        for parent in parents:
            section = section.setdefault(parent, {})
        section[name] = flow_list(value) if isinstance(value, list) else value
    file.write_bytes(as_yaml(params))
