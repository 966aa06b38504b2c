import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from metafas.runtime.parallel import has_spare_core, sharing_cores, side_by_side


def test_a_spare_core_runs_the_second_while_the_first_is_running():
    both = threading.Barrier(2, timeout=30)
    with sharing_cores(2):
        assert sorted(side_by_side(both.wait, both.wait)) == [0, 1]


def test_without_a_spare_core_both_run_in_the_calling_thread():
    here = threading.get_ident()
    assert side_by_side(threading.get_ident, threading.get_ident) == (here, here)
    with sharing_cores(1):
        assert side_by_side(threading.get_ident, threading.get_ident) == (here, here)


@pytest.mark.parametrize(("cores", "spare"), [(2, False), (3, False), (4, True)])
def test_a_core_is_spare_only_if_every_thread_could_have_two(cores, spare):
    def other():
        with sharing_cores(cores):
            return has_spare_core()

    with sharing_cores(cores), ThreadPoolExecutor(1) as pool:
        assert pool.submit(other).result() == spare


def test_an_error_on_the_spare_core_reaches_the_caller():
    started = threading.Event()

    def fail():
        started.set()
        raise KeyError

    with sharing_cores(2), pytest.raises(KeyError):
        side_by_side(started.wait, fail)


def test_a_thread_that_outlives_the_main_one_still_gets_its_results():
    program = """
import threading
from metafas.runtime.parallel import in_order, sharing_cores, side_by_side

def late():
    threading.main_thread().join()
    with sharing_cores(2):
        print(side_by_side(int, float), *in_order(abs, [-1, -2], 2))

threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "(0, 0.0) 1 2\n"
