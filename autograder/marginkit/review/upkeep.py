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
from marginkit.review.cache import ClassCache

PAUSE_SECONDS = 2


class Upkeep:
    """Other commands write the pages for their own changes, so this does it for review's."""

    def __init__(self, folder: Path, cache: ClassCache) -> None:
        self._folder, self._cache = folder, cache
        self._lock = threading.Lock()
        self._published: dict[str, Grade] = {}  # the summaries that the files were written from
        self._changes, self._changes_published = 1, 0  # so the first round checks every file
        self.problem = ""  # why the last round failed

    def note_change(self) -> None:
        self._changes += 1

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
        problems = []
        with self._lock:
            for step in (self._follow_assignment, self._publish):
                try:
                    step()
                except (UserError, OSError) as error:
                    problems.append(str(error))
        self.problem = " ".join(problems)

    def _follow_assignment(self) -> None:
        with open_gradebook(self._folder, alone=False) as book:
            before = book.settings()
            if not before.unfinished:  # a grading keeps to the assignment that it started with
                catch_up(book)
                if book.settings() != before:
                    self.note_change()

    def _publish(self) -> None:
        # The slow part comes before the lock, which would keep other commands out.
        with open_gradebook(self._folder, alone=False) as book, book.snapshot():
            is_unfinished = self._cache.state_of(book).grades.settings.unfinished
        changes = self._changes
        if is_unfinished or changes == self._changes_published:
            return
        with open_gradebook(self._folder) as book:
            with book.snapshot():
                state = self._cache.state_of(book)
            unchanged = {s: g for s, g in state.summaries.items() if self._published.get(s) is g}
            publish(state.grades.through(book), unchanged)
        self._published, self._changes_published = state.summaries, changes
