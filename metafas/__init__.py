"""Few-shot face anti-spoofing. The functions here are the verbs of the command line."""

from importlib import import_module
from typing import TYPE_CHECKING

from metafas import errors

__version__ = "0.2.0.dev0"
__all__ = [
    "Box", "Detector", "FaceResult", "Result", "Suggestion", "ablate", "adapt", "calibrate", "check", "compare",
    "errors", "estimate", "export", "index", "info", "init", "load", "metrics", "purge", "score", "serve",
    "simulate", "suggest", "update", "use_bucket", "withdraw",
]  # fmt: skip

if TYPE_CHECKING:
    from metafas.datasets.catalogue import index
    from metafas.detector.api import Detector
    from metafas.detector.results import Box, FaceResult, Result, Suggestion
    from metafas.detector.verbs import adapt, calibrate, check, compare, export, info, load, score, suggest, withdraw
    from metafas.measures.score_files import metrics
    from metafas.project.ablate import ablate
    from metafas.project.bucket import use_bucket
    from metafas.project.creating import init
    from metafas.project.estimate import estimate
    from metafas.project.purging import purge
    from metafas.project.updating import update
    from metafas.serving.server import serve
    from metafas.synthetic.sessions import simulate
else:
    # The same names, loaded on first use, so that a command or a stage imports only the code that it needs.
    _MODULES = {
        "index": "datasets.catalogue",
        "Detector": "detector.api",
        **dict.fromkeys(["adapt", "calibrate", "check", "compare", "export", "info", "load"], "detector.verbs"),
        **dict.fromkeys(["score", "suggest", "withdraw"], "detector.verbs"),
        "serve": "serving.server",
        **dict.fromkeys(["Box", "FaceResult", "Result", "Suggestion"], "detector.results"),
        "metrics": "measures.score_files",
        "ablate": "project.ablate",
        "use_bucket": "project.bucket",
        "init": "project.creating",
        "estimate": "project.estimate",
        "purge": "project.purging",
        "update": "project.updating",
        "simulate": "synthetic.sessions",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'metafas' has no attribute {name!r}")
        with errors.needing({"use_bucket": "s3", "serve": "serve"}.get(name, "pipeline")):
            return getattr(import_module(f"metafas.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
