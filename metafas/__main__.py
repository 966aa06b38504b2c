"""`python -m metafas`, which in a project runs the project's own copy."""

from metafas.cli.main import main

main()
