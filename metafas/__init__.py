"""Few-shot face anti-spoofing. The functions here are the verbs of the command line."""

from importlib import import_module
from typing import Any

from metafas.errors import needing

# Loaded on first use, so that a stage imports, and depends on, only the code that it needs.
_VERBS = {
    **dict.fromkeys(["Detector", "load", "score", "adapt", "check", "export"], "metafas.detector.api"),
    "simulate": "metafas.data.simulate.sessions",
    "ablate": "metafas.studies.ablate",
    "estimate": "metafas.studies.estimate",
    "init": "metafas.project",
    "update": "metafas.project_files",
    "index": "metafas.data.readers.catalogue",
    "use_bucket": "metafas.bucket",
    "metrics": "metafas.evaluation.files",
}
__all__ = list(_VERBS)


def __getattr__(name: str) -> Any:
    if name not in _VERBS:
        raise AttributeError(f"module 'metafas' has no attribute {name!r}")
    with needing("s3" if name == "use_bucket" else "pipeline"):
        return getattr(import_module(_VERBS[name]), name)
