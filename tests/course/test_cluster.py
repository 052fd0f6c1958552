import os
import signal
import subprocess
import sys
import time

import pytest

from samples import ALL_CODE, edit, read_results, write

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
                run.wait(timeout=180)  # it would wait for good if every worker were lost
            finally:
                run.kill()
    assert run.returncode == 0
    results = read_results(tmp_path / "out")
    assert [results[f"sample-{i}"]["score"] for i in range(8)] == [ALL_CODE, ALL_CODE - 2] * 4
    assert all("landlock" in result["protections"] for result in results.values())
