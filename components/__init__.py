"""The stages of dvc.yaml. Each reads its settings and calls the library: `python -m components.NAME --help`."""

import sys
from importlib.util import find_spec

from metafas.runtime.program import reduce_garbage_collection

if not all(map(find_spec, ("cv2", "pydantic", "torch"))):
    sys.exit(f"error: {sys.executable} lacks metafas's dependencies; activate the environment that has metafas")
reduce_garbage_collection()
