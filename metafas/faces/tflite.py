"""Run a TensorFlow Lite model."""

import os
import threading
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray


class Net:
    """Threads may share one."""

    def __init__(self, file: Path) -> None:
        self._model, self._local = file.read_bytes(), threading.local()
        # A process's first interpreter prints a greeting on standard error, and LiteRT has no switch for it.
        with os.fdopen(os.dup(2)) as stderr, Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            try:
                self._interpreter()
            finally:
                os.dup2(stderr.fileno(), 2)

    def __call__(self, pixels: NDArray[np.floating]) -> list[NDArray[np.float32]]:
        """The outputs for one picture, height × width × 3."""
        interpreter = self._interpreter()
        interpreter.set_tensor(self._local.input, pixels[None])
        interpreter.invoke()
        return [interpreter.get_tensor(index).squeeze() for index in self._local.outputs]

    def _interpreter(self) -> Interpreter:
        if not hasattr(own := self._local, "interpreter"):
            own.interpreter = Interpreter(model_content=self._model, num_threads=1)
            own.interpreter.allocate_tensors()
            own.input = own.interpreter.get_input_details()[0]["index"]
            own.outputs = [output["index"] for output in own.interpreter.get_output_details()]
        return own.interpreter
