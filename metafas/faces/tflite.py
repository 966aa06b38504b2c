"""Run a TensorFlow Lite model."""

import os
import threading
from pathlib import Path
from typing import cast

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

_SILENCING = threading.Lock()  # two threads that did it at once could leave standard error shut


class Net:
    """Threads may share one."""

    def __init__(self, file: Path) -> None:
        self._model, self._local = file.read_bytes(), threading.local()
        # A process's first interpreter prints a greeting on standard error, and LiteRT has no switch for it.
        with _SILENCING, os.fdopen(os.dup(2)) as stderr, Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            try:
                self._interpreter()
            finally:
                os.dup2(stderr.fileno(), 2)

    def __call__(self, pixels: NDArray[np.floating]) -> list[NDArray[np.float32]]:
        """The outputs for one picture, height × width × 3."""
        interpreter, local = self._interpreter(), self._local
        if local.shape != pixels.shape:
            interpreter.resize_tensor_input(local.input, (1, *pixels.shape))
            interpreter.allocate_tensors()
            local.shape = pixels.shape
        interpreter.set_tensor(local.input, np.ascontiguousarray(pixels[None]))
        interpreter.invoke()
        return [interpreter.get_tensor(index).squeeze() for index in local.outputs]

    def _interpreter(self) -> Interpreter:
        if not hasattr(local := self._local, "interpreter"):
            local.interpreter = Interpreter(model_content=self._model, num_threads=1)
            local.interpreter.allocate_tensors()
            (details,) = local.interpreter.get_input_details()
            local.input, local.shape = details["index"], tuple(details["shape"][1:])
            local.outputs = [output["index"] for output in local.interpreter.get_output_details()]
        return cast(Interpreter, local.interpreter)
