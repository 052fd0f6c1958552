"""Between requests: following edits to the assignment, and rewriting grades.csv and the pages."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from marginkit.course.opening import catch_up
from marginkit.errors import UserError
from marginkit.gradebook.grade import Grade
from marginkit.gradebook.store.database import open_gradebook
from marginkit.pages.publish import publish
from marginkit.review.cache import ClassCache, ClassState

PAUSE_SECONDS = 2


class Upkeep:
    """Other commands write the pages for their own changes, so this does it for review's."""

    def __init__(self, folder: Path, cache: ClassCache) -> None:
        self._folder, self._cache = folder, cache
        self._lock = threading.RLock()
        self._published: dict[str, Grade] = {}  # the summaries that the files were written from
        self._is_due = True
        self.problem = ""  # why the last round failed

    def note_change(self) -> None:
        self._is_due = True

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            yield

    @contextmanager
    def in_background(self) -> Iterator[None]:
        stopped = threading.Event()

        def repeat() -> None:
            while not stopped.wait(PAUSE_SECONDS):
                self.run()

        thread = threading.Thread(target=repeat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()
            self.run()

    def run(self) -> None:
        """A round that fails is made up for by the next."""
        with self._lock:
            try:
                state = self._follow_assignment()
                if self._is_due and not state.grades.settings.unfinished:
                    self._publish()
                self.problem = ""
            except (UserError, OSError) as error:
                self._is_due, self.problem = True, str(error)

    def _follow_assignment(self) -> ClassState:
        with open_gradebook(self._folder, alone=False) as book:
            before = book.settings()
            if not before.unfinished:  # a grading keeps to the assignment that it started with
                catch_up(book)
                self._is_due |= book.settings() != before
            with book.snapshot():
                return self._cache.state_of(book)

    def _publish(self) -> None:
        self._is_due = False
        with open_gradebook(self._folder) as book:
            with book.snapshot():
                state = self._cache.state_of(book)
            unchanged = {s: g for s, g in state.summaries.items() if self._published.get(s) is g}
            publish(state.grades.through(book), unchanged)
        self._published = state.summaries
