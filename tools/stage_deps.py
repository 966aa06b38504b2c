"""Rewrite the source files under each stage's `deps` in dvc.yaml from the import graph: `make deps`."""

import re
import textwrap
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
_STAGE = re.compile(r"(cmd: python -m (\S+).*?    deps: \[\n)(.*?)(    \]\n)", re.DOTALL)


def imported_files(graph: grimp.ImportGraph, module: str) -> list[str]:
    """The source files that Python runs to import `module`, those of its packages included."""
    modules, new = set[str](), {module}
    while new:
        modules |= new
        packages = {name.rpartition(".")[0] for name in new if "." in name}
        new = packages.union(*map(graph.find_modules_directly_imported_by, new)) - modules
    paths = [name.replace(".", "/") for name in modules]
    return sorted(f"{path}/__init__.py" if (ROOT / path).is_dir() else f"{path}.py" for path in paths)


def with_current_deps(text: str) -> str:
    graph = grimp.build_graph("components", "metafas", cache_dir=None)

    def rewrite(stage: re.Match[str]) -> str:
        head, module, deps, tail = stage.groups()
        data = [line for line in deps.splitlines() if ".py," not in line]
        files = ", ".join(imported_files(graph, module)) + ","
        code = textwrap.wrap(files, 120, initial_indent=" " * 6, subsequent_indent=" " * 6, break_on_hyphens=False)
        return head + "\n".join([*data, *code, tail])

    return _STAGE.sub(rewrite, text)


if __name__ == "__main__":
    file = ROOT / "dvc.yaml"
    file.write_text(with_current_deps(file.read_text(encoding="utf-8")), encoding="utf-8")
