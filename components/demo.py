"""Generate the synthetic demo corpus, if it is one of the datasets."""

from metafas.records.index import DEMO
from metafas.runtime.metadata import write_metadata
from metafas.runtime.outputs import atomic_folder, output
from metafas.runtime.program import run_stage
from metafas.settings.loading import load
from metafas.settings.machine import this_machine
from metafas.settings.params import Params
from metafas.synthetic.demo import write_corpus


def main() -> None:
    params = load(Params)  # all of it, since this stage runs before `index` can check it
    with atomic_folder(output("demo")) as folder:
        if DEMO in params.index.datasets:
            write_corpus(params.demo, folder, this_machine().cores)
        write_metadata(folder, "demo", synthetic=True)


if __name__ == "__main__":
    run_stage(main)
