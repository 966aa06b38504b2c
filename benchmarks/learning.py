"""The rows of meta-training, evaluation and pre-training. Ours call what the stages call."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

import torch
from torch.utils.data import DataLoader

from benchmarks.folds import WAYS, fold_folder, fold_in
from benchmarks.peers import learning as peer
from benchmarks.race import OURS, Job, Row, Side, race, row
from metafas.episodes.fold import FoldData, Picture
from metafas.episodes.sampler import Episode, Episodes, EpisodeShape
from metafas.evaluation.networks import EpisodeRunner
from metafas.learning.engine.checkpoints import TrainingRun
from metafas.learning.engine.compute import Compute
from metafas.learning.engine.plan import SMALLEST_BFLOAT16
from metafas.learning.maml import meta_train
from metafas.learning.supervised import pretrain
from metafas.models.factory import build_network
from metafas.models.model import Model, untrained
from metafas.models.network import Network, as_inputs, has_bfloat16
from metafas.records.split import TEST, TRAIN
from metafas.settings.training import MetaTrainSettings, NetworkSettings, PretrainSettings

DR, CS = NetworkSettings(name="depthnet", width=16), NetworkSettings(name="resnet10", width=64, fixed_ways=5)
SHAPE, RATE, BATCH = EpisodeShape(attack_ways=4, shots=5, queries=15), 1e-3, 32
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
GPU = DEVICE.type == "cuda"


@dataclass(frozen=True)
class Case:
    folder: Path
    network: NetworkSettings
    size: int
    amount: int  # tasks, episodes or batches
    steps: int = 5
    training: int = 40  # pictures of each way
    reduced: bool = False  # bfloat16 on both sides
    mapped: bool = False  # the peer runs under vmap, whose group norm refuses channels last

    @property
    def layout(self) -> torch.memory_format:
        """The peer's: whichever was measured to be the quicker for it."""
        last = self.network.predicts_depth and not (GPU or self.mapped)
        return torch.channels_last if last else torch.contiguous_format

    def data(self) -> FoldData:
        return fold_in(self.folder, self.size, self.training)

    def model(self) -> Model:
        network = replace(self.network, precision="bfloat16" if self.reduced else "float32")
        model = untrained(network, self.data().crop, 0, synthetic=True)
        model.weights["output.weight"].normal_(0, 0.01)  # as after training, so that no gradient is zero
        return replace(model, inner_rate=RATE, inner_steps=self.steps)

    def plain_network(self) -> Network:
        torch.backends.cudnn.benchmark = True
        torch.backends.cudnn.allow_tf32 = False  # as on our side
        (network := build_network(self.network)).load_state_dict(self.model().weights)
        return network.to(DEVICE, memory_format=self.layout)  # type: ignore[call-overload,no-any-return]

    def labelled(self, data: FoldData, episode: Episode, pictures: list[Picture]) -> peer.Labelled:
        target = data.depth(pictures) if self.network.predicts_depth else episode.classes(pictures)
        inputs = as_inputs(torch.from_numpy(data.pixels(pictures)).to(DEVICE)).contiguous(memory_format=self.layout)
        return inputs, torch.as_tensor(target, device=DEVICE)


class _Stepped:
    """Runs the real training loop in a thread, and lets it take so many steps at each call, to be timed."""

    def __init__(self, train: Callable[[TrainingRun], object], steps: int) -> None:
        self._steps, self._turn = steps, threading.Barrier(2)
        run = TrainingRun("", _compute(), None, track=self._track)
        threading.Thread(target=self._train, args=(train, run), daemon=True).start()
        self._turn.wait()  # until it is set up

    def __call__(self) -> None:
        self._turn.wait()
        self._turn.wait()

    def _train(self, train: Callable[[TrainingRun], object], run: TrainingRun) -> None:
        try:
            train(run)
        finally:
            self._turn.abort()

    def _track(self, steps: range, _title: str, _total: int) -> Iterator[int]:
        for step in steps:
            if step % self._steps == 0:
                self._turn.wait()
                self._turn.wait()
            yield step


def _compute() -> Compute:
    return Compute("auto", os.process_cpu_count() or 1)


def our_meta_step(case: Case) -> Job:
    settings = MetaTrainSettings(
        tasks=20_000, batch=case.amount, queries=SHAPE.queries, inner_steps=case.steps, inner_rate=RATE, outer_rate=1e-4
    )
    return _Stepped(partial(meta_train, case.model(), case.data(), SHAPE, settings, 0), 1)


def _tasks(case: Case, subset: str) -> Callable[[], list[tuple[peer.Labelled, peer.Labelled]]]:
    """Each call gives the next ones."""
    data, numbers = case.data(), count()
    episodes = Episodes(data, subset, SHAPE, 0)
    return lambda: [
        (case.labelled(data, episode, episode.support), case.labelled(data, episode, episode.query))
        for episode in (episodes[next(numbers)] for _ in range(case.amount))
    ]


def higher_meta_step(case: Case) -> Job:
    network, tasks = case.plain_network(), _tasks(case, TRAIN)
    outer = torch.optim.Adam(network.parameters(), 1e-4, fused=True)
    return lambda: peer.meta_step(network, outer, tasks(), case.steps, RATE, case.reduced)


def functional_meta_step(case: Case, *, mapped: bool = False, compiled: bool = False) -> Job:
    case = replace(case, mapped=mapped)
    network, tasks = case.plain_network(), _tasks(case, TRAIN)
    maml = peer.FunctionalMaml(network, case.steps, RATE, case.reduced, mapped=mapped, compiled=compiled)
    outer = torch.optim.Adam(network.parameters(), 1e-4, fused=True)
    return lambda: maml.step(outer, tasks())


def our_evaluation(case: Case) -> Job:
    runner = EpisodeRunner(case.model(), case.data(), _compute(), 200 * case.steps * len(WAYS) * SHAPE.shots)
    episodes = Episodes(case.data(), TEST, SHAPE, 0)
    return partial(runner.trials, case.model(), [episodes[number] for number in range(case.amount)])


def copied_evaluation(case: Case) -> Job:
    network, tasks = case.plain_network(), _tasks(case, TEST)
    return lambda: [
        peer.fine_tuned_scores(network, support, query[0], case.steps, RATE, case.reduced) for support, query in tasks()
    ]


def mapped_evaluation(case: Case) -> Job:
    case = replace(case, mapped=True)
    network, tasks = case.plain_network(), _tasks(case, TEST)
    return lambda: peer.mapped_scores(network, tasks(), case.steps, RATE, case.reduced)


def our_epoch(case: Case) -> Job:
    settings = PretrainSettings(steps=14_000, batch=BATCH, rate=1e-3)
    return _Stepped(partial(pretrain, case.model(), case.data(), settings, 0), case.amount)


def loader_epoch(case: Case, *, workers: int = 0, compiled: bool = False) -> Job:
    network, folder = case.plain_network(), fold_folder(case.folder, case.size, case.training)
    files = peer.PngFiles([folder / picture.file.path for picture in case.data().of(TRAIN)])
    loader = DataLoader(files, BATCH, shuffle=True, num_workers=workers, pin_memory=GPU, persistent_workers=workers > 0)
    if compiled:
        network.compile()
    adam = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    return partial(peer.epoch, network, case.layout, adam, loader, case.reduced)


Sides = Mapping[str, Callable[[Case], Job]]
META_STEP: Sides = {OURS: our_meta_step, "higher": higher_meta_step, "torch.func": functional_meta_step}
MAPPED: Sides = {"torch.func, vmap": partial(functional_meta_step, mapped=True)}
EVALUATION: Sides = {OURS: our_evaluation, "copy and SGD": copied_evaluation, "torch.func, vmap": mapped_evaluation}
EPOCH: Sides = {
    OURS: our_epoch,
    "DataLoader": loader_epoch,
    "DataLoader, workers": partial(loader_epoch, workers=8 if GPU else 2),
}


def _compared(name: str, work: str, case: Case, sides: Sides, *, warm_up: bool = True) -> Iterator[Row]:
    """In float32 and, on a GPU that has it, in bfloat16. A processor's large rows take too long for a warm-up."""
    case.data()
    for reduced in (False, True) if GPU and has_bfloat16(DEVICE) and case.size >= SMALLEST_BFLOAT16 else (False,):
        entrants: dict[str, Side] = {who: partial(side, replace(case, reduced=reduced)) for who, side in sides.items()}
        precision = "bfloat16" if reduced else "float32"
        yield row(name, f"{case.size} px, {work}, {precision}", race(entrants, warm_up=warm_up or GPU))


def _meta_steps(name: str, network: NetworkSettings, large: int, folder: Path) -> Iterator[Row]:
    """`vmap` needs the memory of all its tasks at once, so it is left out at the large size."""
    tasks = 4 if GPU else 2
    yield from _compared(name, f"{tasks} tasks", Case(folder, network, 64, tasks), {**META_STEP, **MAPPED})
    case = Case(folder, network, 256 if GPU else large, tasks)
    yield from _compared(name, f"{tasks} tasks", case, META_STEP, warm_up=False)


meta_step_dr = partial(_meta_steps, "meta_step_dr", DR, 112)
meta_step_cs = partial(_meta_steps, "meta_step_cs", CS, 256)


def evaluation(folder: Path) -> Iterator[Row]:
    for case in (Case(folder, replace(DR, width=4), 32, 4, 20), Case(folder, DR, 256 if GPU else 64, 2, 20)):
        yield from _compared("evaluate", f"width {case.network.width}, {case.amount} episodes", case, EVALUATION)


def _epochs(folder: Path) -> Iterator[tuple[str, Case]]:
    small = Case(folder, replace(DR, width=4), 32, 25, training=160)
    large = Case(folder, DR, 256, 30, training=192) if GPU else Case(folder, DR, 128, 5, training=32)
    return ((f"width {case.network.width}, {case.amount * BATCH:,} pictures", case) for case in (small, large))


def pretraining(folder: Path) -> Iterator[Row]:
    for work, case in _epochs(folder):
        yield from _compared("pretrain", work, case, EPOCH)


def compiled_peers(folder: Path) -> Iterator[Row]:
    """Compiling takes them minutes, which are not counted."""
    for work, case in _epochs(folder):
        sides: Sides = {OURS: our_epoch, "DataLoader, compiled": partial(loader_epoch, workers=8 * GPU, compiled=True)}
        yield from _compared("pretrain", work, case, sides)
    for name, network in (("meta_step_dr", DR), ("meta_step_cs", CS)):
        sides = {OURS: our_meta_step, "torch.func, compiled": partial(functional_meta_step, compiled=True)}
        yield from _compared(name, "2 tasks", Case(folder, network, 64, 2), sides)


def meta_memory(folder: Path) -> Iterator[Row]:
    """One task, with more steps and at the paper's size."""
    for size, steps in ((64, 1), (64, 10), (256, 5)):
        (case := Case(folder, DR, size, 1, steps)).data()
        work = f"{size} px, one task, {steps} inner step" + "s" * (steps > 1)
        yield row("meta_memory", work, race({OURS: partial(our_meta_step, case)}, 1, warm_up=False))
