"""Work on many files, one per core, or on one file with a second core that has nothing else to do."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial

_cores: dict[int, int] = {}  # for each thread that is `sharing_cores`, how many there are


def in_order[T, R](work: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Like `Executor.map`, but only a little ahead of the reader, so memory stays flat and Ctrl-C is quick."""
    with ThreadPoolExecutor(workers) as executor:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(_submit(executor, partial(work, item)))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


@contextmanager
def sharing_cores(cores: int) -> Iterator[None]:
    """This thread takes one of so many cores. While each such thread could have two, `side_by_side` uses them."""
    _cores[threading.get_ident()] = cores
    try:
        yield
    finally:
        del _cores[threading.get_ident()]


def has_spare_core() -> bool:
    return 2 * len(_cores) <= _cores.get(threading.get_ident(), -1)


def side_by_side[T, R](first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
    """Both results, which are the same whether or not a core was spare."""
    if not has_spare_core():
        return first(), second()
    future = _submit(_helpers(), second)
    return first(), second() if future.cancel() else future.result()


def _submit[R](executor: ThreadPoolExecutor, work: Callable[[], R]) -> Future[R]:
    """Executors refuse work once the main thread has ended. A caller's thread may outlive it, and then does its own."""
    try:
        return executor.submit(work)
    except RuntimeError:
        done: Future[R] = Future()
    done.set_result(work())
    return done


@cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor()


def _forget_threads() -> None:
    """A forked process has none of them."""
    _helpers.cache_clear()
    _cores.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
