"""The rows of meta-training, evaluation and pre-training. Ours call what the stages call."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

import torch
from torch.utils.data import DataLoader

from benchmarks.folds import WAYS, fold_folder, fold_in
from benchmarks.peers import learning as peer
from benchmarks.race import Job, Row, Side, Timing, race, row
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
    sampled: bool = False  # the peer, which does its tasks in turn, does one, and its time is multiplied

    def data(self) -> FoldData:
        return fold_in(self.folder, self.size, self.training)

    def model(self, reduced: bool = False) -> Model:
        network = replace(self.network, precision="bfloat16" if reduced else "float32")
        model = untrained(network, self.data().crop, 0, synthetic=True)
        model.weights["output.weight"].normal_(0, 0.01)  # as after training, so that no gradient is zero
        return replace(model, inner_rate=RATE, inner_steps=self.steps)

    def plain_network(self) -> Network:
        torch.backends.cudnn.benchmark = True
        torch.backends.cudnn.allow_tf32 = False  # as on our side
        (network := build_network(self.network)).load_state_dict(self.model().weights)
        return network.to(DEVICE)

    def labelled(self, data: FoldData, episode: Episode, pictures: list[Picture]) -> peer.Labelled:
        target = data.depth(pictures) if self.network.predicts_depth else episode.classes(pictures)
        inputs = as_inputs(torch.from_numpy(data.pixels(pictures)).to(DEVICE)).contiguous()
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
    return Compute("auto", len(os.sched_getaffinity(0)))


def our_meta_step(case: Case, reduced: bool) -> Job:
    settings = MetaTrainSettings(
        tasks=20_000, batch=case.amount, queries=SHAPE.queries, inner_steps=case.steps, inner_rate=RATE, outer_rate=1e-4
    )
    return _Stepped(partial(meta_train, case.model(reduced), case.data(), SHAPE, settings, 0), 1)


def their_meta_step(case: Case, reduced: bool) -> Job:
    network, data, numbers = case.plain_network(), case.data(), count()
    outer, episodes = torch.optim.Adam(network.parameters(), 1e-4), Episodes(data, TRAIN, SHAPE, 0)

    def tasks() -> Iterator[tuple[peer.Labelled, peer.Labelled]]:
        for episode in (episodes[next(numbers)] for _ in range(1 if case.sampled else case.amount)):
            yield case.labelled(data, episode, episode.support), case.labelled(data, episode, episode.query)

    return lambda: peer.meta_step(network, outer, tasks(), case.steps, RATE, reduced)


def _episodes(case: Case) -> list[Episode]:
    return list(map(Episodes(case.data(), TEST, SHAPE, 0).__getitem__, range(case.amount)))


def our_evaluation(case: Case, reduced: bool) -> Job:
    runner = EpisodeRunner(case.model(reduced), case.data(), _compute(), 200 * case.steps * len(WAYS) * SHAPE.shots)
    return partial(runner.trials, case.model(), _episodes(case))


def their_evaluation(case: Case, reduced: bool) -> Job:
    network, data, episodes = case.plain_network(), case.data(), _episodes(case)

    def scores(episode: Episode) -> torch.Tensor:
        support, query = (case.labelled(data, episode, pictures) for pictures in (episode.support, episode.query))
        return peer.fine_tuned_scores(network, support, query[0], case.steps, RATE, reduced)

    return lambda: list(map(scores, episodes))


def our_epoch(case: Case, reduced: bool) -> Job:
    settings = PretrainSettings(steps=14_000, batch=BATCH, rate=1e-3)
    return _Stepped(partial(pretrain, case.model(reduced), case.data(), settings, 0), case.amount)


def their_epoch(case: Case, reduced: bool) -> Job:
    network, folder = case.plain_network(), fold_folder(case.folder, case.size, case.training)
    files = peer.PngFiles([folder / picture.file.path for picture in case.data().of(TRAIN)])
    # On a processor, loading workers would only take cores from the training.
    loader = DataLoader(files, BATCH, shuffle=True, num_workers=8 * GPU, pin_memory=GPU, persistent_workers=GPU)
    return partial(peer.epoch, network, torch.optim.Adam(network.parameters(), 1e-3), loader, reduced)


def _compared(
    name: str, work: str, tool: str, case: Case, sides: Sequence[Callable[[Case, bool], Job]], rounds: int
) -> list[Row]:
    """In float32 and, where the hardware has it, in bfloat16 against the peer without autocast and with it."""
    case.data()
    kinds = (False, True) if has_bfloat16(DEVICE) and case.size >= SMALLEST_BFLOAT16 else (False,)
    entrants: dict[str, Side] = {
        f"{who} {reduced}": partial(side, case, reduced)
        for reduced in kinds
        for who, side in zip(("ours", "peer"), sides, strict=True)
    }
    if not (warm_up := GPU or rounds > 1) or case.size > 128:  # both peers at once might not fit
        pairs = [dict(list(entrants.items())[first : first + 2]) for first in range(0, len(entrants), 2)]
    else:
        pairs = [entrants]
    times: dict[str, Timing] = {
        who: timing for pair in pairs for who, timing in race(pair, rounds, warm_up=warm_up).items()
    }
    for who in (who for who in times if case.sampled and who.startswith("peer")):
        times[who] = times[who]._replace(seconds=case.amount * times[who].seconds)
    work = f"{case.size} px, {work}"
    rows = [row(name, f"{work}, float32", tool, times["ours False"], times["peer False"])]
    if len(kinds) > 1:
        rows += [
            row(name, f"{work}, bfloat16", tool, times["ours True"], times["peer False"]),
            row(name, f"{work}, bfloat16", f"{tool}, autocast", times["ours True"], times["peer True"]),
        ]
    return rows


def _meta_steps(name: str, network: NetworkSettings, folder: Path) -> Iterator[Row]:
    sides = our_meta_step, their_meta_step
    tasks = 4 if GPU else 2
    yield from (small := _compared(name, f"{tasks} tasks", "higher", Case(folder, network, 64, tasks), sides, 2))
    memory = torch.cuda.mem_get_info()[1] if GPU else os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    # The peer's activations grow with the pixels. A gigabyte of its peak is torch itself and the weights' copies.
    activations = small[0]["peer_bytes"] - 2**30 * (not GPU)
    size = max(size for size in (64, 128, 192, 256) if size == 64 or activations * (size / 64) ** 2 < 0.6 * memory)
    large = Case(folder, network, size, tasks, sampled=not GPU)
    yield from _compared(name, f"{tasks} tasks", "higher", large, sides, 1 + 2 * GPU)


meta_step_dr, meta_step_cs = partial(_meta_steps, "meta_step_dr", DR), partial(_meta_steps, "meta_step_cs", CS)


def evaluation(folder: Path) -> Iterator[Row]:
    small = Case(folder, replace(DR, width=4), 32, 4, 20)
    for case, rounds in ((small, 2), (Case(folder, DR, 256 if GPU else 64, 2, 20), 1 + 2 * GPU)):
        work = f"width {case.network.width}, {case.amount} episodes"
        yield from _compared("evaluate", work, "copy and SGD", case, (our_evaluation, their_evaluation), rounds)


def pretraining(folder: Path) -> Iterator[Row]:
    small = Case(folder, replace(DR, width=4), 32, 25, training=160)
    large = Case(folder, DR, 256, 30, training=192) if GPU else Case(folder, DR, 128, 5, training=32)
    for case, rounds in ((small, 2), (large, 1 + 2 * GPU)):
        work = f"width {case.network.width}, {case.amount * BATCH:,} pictures"
        yield from _compared("pretrain", work, "DataLoader", case, (our_epoch, their_epoch), rounds)


def meta_memory(folder: Path) -> Iterator[Row]:
    """One task, with more steps and at the paper's size."""
    for size, steps in ((64, 1), (64, 10), (256, 5)):
        (case := Case(folder, DR, size, 1, steps)).data()
        timing = race({"ours": partial(our_meta_step, case, has_bfloat16(DEVICE))}, 1, warm_up=False)["ours"]
        yield row("meta_memory", f"{size} px, one task, {steps} inner step" + "s" * (steps > 1), "", timing, None)
