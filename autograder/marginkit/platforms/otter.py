"""An Otter plugin that keeps the submission out of Otter's process, and grades it with the engine.

Otter would run the student's code beside the hidden tests. So before it can, this grades the files
in a subprocess, removes them, and hands Otter an empty notebook. The tests look up the results.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from otter.plugins import AbstractOtterPlugin
from otter.run.run_autograder.utils import OtterRuntimeError

UNCONFINED = "MARGINKIT_UNCONFINED"


class OtterPlugin(AbstractOtterPlugin):  # type: ignore[misc]
    def before_execution(self, submission: Any) -> Any:
        folder = Path(self.submission_path).parent
        source, results = folder.parent / "source" / "tests", folder.parent / "results/engine.json"
        shutil.rmtree(folder / "tests")  # Otter's own additions are not the student's work
        if not (folder / "__init__.py").stat().st_size:
            (folder / "__init__.py").unlink()
        confinement = "off" if os.environ.get(UNCONFINED) == "1" else "required"
        command = ["-m", "marginkit.platforms.gradescope", source / "kit", folder, results]
        # Run from the engine in the archive, so that the grades are that release's.
        subprocess.run(
            [sys.executable, *map(str, command), confinement],
            cwd=source / "kit/autograder",
            check=True,
        )
        outcome = json.loads(results.read_text(encoding="utf-8"))
        if outcome["extra_data"]["status"] == "grader_error":
            raise OtterRuntimeError(
                f"{outcome['output']}\n{outcome['tests'][0]['output']}".replace(
                    "pass --unconfined", f"set {UNCONFINED}=1"
                )
            )
        self._scores = {
            test["number"]: test["score"] for test in outcome["tests"] if "score" in test
        }

        # Otter's kernel starts in this folder, and would import a file named like one of its own.
        for path in folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(source, folder / "tests", ignore=shutil.ignore_patterns("kit"))
        shutil.copy(results, folder / "tests/results.json")
        submission.cells, submission.metadata = [], {}
        return submission

    def after_grading(self, results: Any) -> None:
        """Otter's cases only pass or fail, and a task can earn part of its points."""
        for name in results.test_files:
            results.update_score(name, self._scores.get(name, 0))


Plugin = OtterPlugin  # the name in the otter_config.json of every released autograder.zip
