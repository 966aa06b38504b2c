"""Write the HTML report and the files behind `dvc metrics` and `dvc plots`."""

from components.stage import run
from metafas.errors import needing
from metafas.settings.load import load
from metafas.settings.params import Params
from metafas.storage.outputs import building, output


def main() -> None:
    with needing("pipeline"):
        from metafas.report.page import PAGE, build_report
    with building(output("report")) as folder:
        print(build_report(load(Params), folder))
    print(f"Report: {output('report') / PAGE}")


if __name__ == "__main__":
    run(main)
