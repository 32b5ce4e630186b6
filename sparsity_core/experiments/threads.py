"""One BLAS thread an instance: sums then round alike wherever they run, and workers share the cores."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@lru_cache(maxsize=1)
def _controller() -> ThreadpoolController:
    """Finding the loaded libraries takes longer than a small instance does."""
    return ThreadpoolController()


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so only the last thread to leave may lift it."""
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()
