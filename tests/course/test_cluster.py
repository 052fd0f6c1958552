import os
import signal
import subprocess
import sys
import time

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.course.batch import Graders, grade_all
from marginkit.errors import UserError
from marginkit.grading.mode import Feedback
from marginkit.intake.files import SubmissionFiles
from samples import ALL_CODE, edit, read_results, write
from tiny import RIGHT, write_course

distributed = pytest.importorskip("distributed")


@pytest.mark.slow
def test_a_killed_worker_loses_nobody(tmp_path):
    for i in range(8):
        write(
            tmp_path / f"class/sample-{i}",
            edit("boosting.py", "2 * scores", f"{2 + i % 2} * scores"),
        )
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
        command = [sys.executable, "-m", "marginkit", "grade", "class", "-o", "out"]
        with subprocess.Popen(
            [*command, "--scheduler", cluster.scheduler_address], cwd=tmp_path
        ) as run:
            while not all(client.processing().values()):
                assert run.poll() is None
                time.sleep(0.05)
            time.sleep(1)
            os.kill(victim, signal.SIGKILL)
            try:
                run.wait(timeout=180)
            finally:
                run.kill()
    assert run.returncode == 0
    results = read_results(tmp_path / "out")
    assert [results[f"sample-{i}"]["score"] for i in range(8)] == [ALL_CODE, ALL_CODE - 2] * 4
    assert all("landlock" in result["protections"] for result in results.values())


def test_a_cluster_that_loses_every_worker_is_not_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr("marginkit.course.batch.PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("marginkit.course.cluster.RETURN_SECONDS", 0.1)
    assignment = open_assignment(write_course(tmp_path))
    options = {"n_workers": 1, "processes": False, "dashboard_address": None, "host": "127.0.0.1"}

    def works():
        yield "first", SubmissionFiles({"numbers_task.py": RIGHT.encode()})
        cluster.scale(0)
        cluster.sync(cluster._correct_state)
        yield "second", SubmissionFiles({"numbers_task.py": RIGHT.encode()})

    with distributed.LocalCluster(protocol="tcp://", **options) as cluster:
        graders = Graders(assignment, 1, "if-available", scheduler=cluster.scheduler_address)
        with pytest.raises(UserError, match="lost all its workers"), graders:
            list(grade_all(graders, works(), feedback=Feedback.NONE))
