"""Python's garbage collector, set for a program that imports torch."""

import atexit
import gc


def spare_collections() -> None:
    """Searching all of torch's objects again and again while it loads, and as the program ends, would take a second."""
    gc.set_threshold(*gc.get_threshold()[:2], 200)
    atexit.register(gc.freeze)
