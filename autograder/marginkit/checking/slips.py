"""Small faults that do not stop a check, such as a changed argument. Each has a check of its own.

The check that is running meets the slip and goes on. Whoever runs it listens, and charges the slip.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

CHANGED_ARGUMENT = "the arguments are left as they were"

Listener = Callable[[str, Exception], None]  # takes the title of the slip's check, and the fault

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(to: Listener) -> Iterator[None]:
    token = listener.set(to)
    try:
        yield
    finally:
        listener.reset(token)
