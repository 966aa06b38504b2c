"""python -m starters REPOSITORIES FOLDER: gather the licensed pictures, as a dataset for `metafas simulate`."""

import typer

from starters.sources import gather

typer.run(gather)
