"""Running `marginkit grade` from a page.

It is a process of its own, so the markers' pages stay quick, and its workers are forked from a
process that has no threads and knows no link.
"""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path

from werkzeug.datastructures import FileStorage

from marginkit.errors import UserError


class Regrader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._running = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self.report = ""  # what the last run printed
        self.has_failed = False

    @property
    def is_running(self) -> bool:
        return self._running.locked()

    def start(self, uploads: Mapping[str, FileStorage], assignment: str = "") -> None:
        """`uploads` may hold a "download" and a "roster". With neither, the kept files are used."""
        if not self._running.acquire(blocking=False):
            raise UserError("The class is being graded already. Wait for that to end.")
        try:
            scratch = tempfile.TemporaryDirectory(prefix="marginkit-review-")
            arguments = [f"--output={self._folder.resolve()}"]
            if assignment:
                arguments.append(f"--assignment={assignment}")
            for role, upload in uploads.items():
                path = Path(scratch.name, role, Path(upload.filename or role).name)
                path.parent.mkdir()
                upload.save(path)
                arguments.append(f"--roster={path}" if role == "roster" else str(path))
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", "-m", "marginkit", "grade", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            )
        except BaseException:
            self._running.release()
            raise
        threading.Thread(target=self._await, args=(self._process, scratch), daemon=True).start()

    def stop(self) -> None:
        """The next `grade` carries on from where this one was."""
        if self._process:
            self._process.terminate()
            self._process.wait()

    def _await(
        self, process: subprocess.Popen[str], scratch: tempfile.TemporaryDirectory[str]
    ) -> None:
        try:
            with scratch:
                self.report = process.communicate()[0]
                self.has_failed = process.returncode != 0
        finally:
            self._running.release()
