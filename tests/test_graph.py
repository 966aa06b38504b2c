"""dvc.yaml must list all the code and settings that a stage uses, or its cached result would go stale unnoticed."""

from pathlib import Path

import grimp
import pytest
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]
TEXT = (ROOT / "dvc.yaml").read_text()
STAGES = YAML(typ="safe").load(TEXT)["stages"]


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("components", "metafas", cache_dir=None, exclude_type_checking_imports=True)


def source_files(imports, module):
    """All that Python may run for this module, but for `__init__.py` files, which hold nothing that a stage uses."""
    modules = {module} | imports.find_upstream_modules(module)
    return {file for name in modules if (ROOT / (file := Path(*name.split(".")).with_suffix(".py"))).is_file()}


def listed(stage):
    return [Path(dep) for dep in stage["deps"] if dep.startswith(("components/", "metafas/"))]


@pytest.mark.parametrize("name", [name for name, stage in STAGES.items() if not stage.get("always_changed")])
def test_a_stage_lists_the_code_that_it_imports_and_no_other(imports, name):
    files, deps = source_files(imports, STAGES[name]["cmd"].split()[2]), listed(STAGES[name])
    assert not [file for file in files if not any(map(file.is_relative_to, deps))], "add these to its deps"
    assert not [dep for dep in deps if not any(file.is_relative_to(dep) for file in files)], "it needs none of these"


def test_no_package_hides_an_import(imports):
    """The two at the top import only what every stage lists."""
    for package in (name for name in imports.modules if imports.find_children(name)):
        imported = imports.find_modules_directly_imported_by(package)
        assert imported <= {"metafas.errors", "metafas.runtime.program"}, package


def test_the_graph_stays_short_enough_to_read():
    assert len(TEXT.splitlines()) <= 200
