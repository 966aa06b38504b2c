import ast
import re

from ruamel.yaml import YAML

from tools.stage_deps import ROOT, with_current_deps

TEXT = (ROOT / "dvc.yaml").read_text()
STAGES = YAML(typ="safe").load(TEXT)["stages"]


def test_every_stage_lists_exactly_the_code_that_it_imports():
    assert with_current_deps(TEXT) == TEXT, "run `make deps`"
    for stage in STAGES.values():
        assert stage["cmd"].split()[2].replace(".", "/") + ".py" in stage["deps"]
        assert "metafas/collector.py" in stage["deps"]  # which only a package's __init__.py imports


def test_every_stage_tracks_each_section_that_its_component_loads():
    for name, stage in STAGES.items():
        source = (ROOT / (stage["cmd"].split()[2].replace(".", "/") + ".py")).read_text()
        strings = [node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
        loaded = set(re.findall(r'load\(\w+, f?"(\w+)', source))
        if "key)" in source:  # built as "section." plus the method
            loaded |= {text[:-1] for text in strings if text in ("pretrain.", "meta_train.")}
        if "load(Params)" not in source:
            assert loaded == {key.split(".")[0] for key in stage.get("params", [])}, name
