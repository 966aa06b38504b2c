"""Stop before any training if the crops are unsound, or cannot fill the episodes that params.yaml asks for."""

from components.stage import run
from metafas.data.benchmarks.catalogue import PUBLIC
from metafas.data.copies import find_copies
from metafas.data.episodes import Episodes, Shape
from metafas.data.held_out import held_out
from metafas.data.losses import refuse_heavy_losses
from metafas.data.placements import TEST, TRAIN, VALIDATION
from metafas.data.pool import load_pool
from metafas.errors import InputError, some
from metafas.progress import say
from metafas.settings.load import load
from metafas.settings.params import Params
from metafas.storage.outputs import building, output
from metafas.storage.stamp import write_stamp


def main() -> None:
    params = load(Params)
    shape = Shape(
        params.episode.attack_ways, max(params.compare.shots), params.evaluate.queries, params.episode.same_domain
    )
    for fold in params.compare.folds:
        pool = load_pool(output("split"), output("crop"), None, fold)
        refuse_heavy_losses(pool, params.check.most_lost)
        same, alike = find_copies(pool, output("crop"))
        if same:
            if params.split.benchmark not in PUBLIC:  # which cannot be mended
                raise InputError(f"these files show the very same picture: {some(same)}. Remove one of each pair")
            say(f"These files show the very same picture, which flatters the results: {some(same)}.")
        if alike:
            say(f"These files look alike; if they are copies, they flatter the results: {some(alike)}.")
        test, _ = (held_out(pool, name, shape, 0, 1, "evaluate.queries")[0] for name in (TEST, VALIDATION))
        for method in params.compare.meta.methods:
            settings, key = params.meta_train[method], f"meta_train.{method}.queries"
            own = shape._replace(queries=settings.queries)
            Episodes(pool, TRAIN, own._replace(shots=max(settings.mixed_shots or [own.shots])), 0, queries_key=key)
            held_out(pool, VALIDATION, own, 0, 1, key)
        outputs = max(test.classes(test.support)) + 1
        for method in params.compare.meta.methods + params.compare.baselines.methods:
            if (params.network[method].fixed_ways or outputs) < outputs:
                raise InputError(f"the test needs {outputs} outputs; raise or remove network.{method}.fixed_ways")
    with building(output("check")) as folder:
        write_stamp(folder, "check")  # always the same, so passing again reruns nothing


if __name__ == "__main__":
    run(main)
