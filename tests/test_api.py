"""The public names, as an editor and a program see them."""

import ast
import inspect
import typing
from pathlib import Path

import metafas


def test_every_public_name_is_typed_documented_and_the_same_for_a_type_checker():
    tree = ast.parse(Path(metafas.__file__).read_text())
    (for_checkers,) = (node.body for node in tree.body if isinstance(node, ast.If))
    declared = {name.name: node.module for node in for_checkers for name in node.names}
    assert declared.keys() == set(metafas.__all__) - {"errors"}
    for name, module in declared.items():
        value = getattr(metafas, name)
        assert value.__module__ == module and inspect.getdoc(value)
        if inspect.isfunction(value):
            hints = typing.get_type_hints(value)
            assert hints.keys() == {*inspect.signature(value).parameters, "return"} and typing.Any not in hints.values()
