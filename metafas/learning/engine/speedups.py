"""Make a pass quicker for each shape of its arguments, without changing what it computes."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from metafas.learning.engine.passes import Names, Pass

Bound = Callable[..., Sequence[Tensor]]  # a pass with its names filled in
Speedup = Callable[[Bound, Sequence[Tensor]], Bound]  # given example arguments
_PREPARING = threading.Lock()  # neither tracing nor capture can run twice at once


def sped_up(work: Pass, speedups: Sequence[Speedup]) -> Pass:
    ready: dict[object, Bound] = {}

    def run(names: Names, *tensors: Tensor) -> Sequence[Tensor]:
        if (shapes := (names, *((tensor.shape, tensor.stride()) for tensor in tensors))) not in ready:
            with _PREPARING:
                bound: Bound = partial(work, names)
                for speedup in () if shapes in ready else speedups:
                    bound = speedup(bound, tensors)
                ready.setdefault(shapes, bound)
        return ready[shapes](*tensors)

    return run if speedups else work


def compiled(work: Bound, examples: Sequence[Tensor]) -> Bound:
    """A compiled network cannot be differentiated twice, so the whole pass is traced first, derivatives and all."""
    from torch import _inductor
    from torch.fx.experimental.proxy_tensor import make_fx

    examples = [example.clone() for example in examples]  # the tracer would take one tensor given twice for one input
    work(*examples)  # a first pass copies the network, which must not be traced
    graph = make_fx(lambda *tensors: work(*tensors), tracing_mode="fake")(*examples)
    with torch.no_grad():
        result: Any = _inductor.compile(graph, [*examples], {"deterministic": True, "online_softmax": False})
    return result  # type: ignore[no-any-return]


class Replayed:
    """Capture passes as CUDA graphs, so that a thousand small kernels are started at once. They share their memory."""

    def __init__(self) -> None:
        self._memory = torch.cuda.graph_pool_handle()

    def __call__(self, work: Bound, examples: Sequence[Tensor]) -> Bound:
        inputs, graph = [example.clone() for example in examples], torch.cuda.CUDAGraph()
        work(*inputs)  # libraries set themselves up on first use, which cannot be captured
        with torch.cuda.graph(graph, self._memory, capture_error_mode="thread_local"):
            outputs = list(work(*inputs))

        def replay(*tensors: Tensor) -> Sequence[Tensor]:
            for part in (slice(3), slice(3, None)):  # the weights are all of one type, which one kernel can copy
                torch._foreach_copy_(inputs[part], tensors[part])
            graph.replay()
            return torch._foreach_mul(outputs, 1)  # copies, since the next replay overwrites these

        return replay
