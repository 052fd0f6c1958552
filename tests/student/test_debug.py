"""`check --debug`, driven from the keyboard."""

import subprocess
import sys

from samples import write
from tiny import write_course


def debug(folder, body, keys):
    write(write_course(folder), {"numbers_task.py": f"def double(x):\n    {body}\n"})
    command = [sys.executable, "-m", "marginkit", "check", "1.1", "--debug"]
    done = subprocess.run(command, cwd=folder, input=keys, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "BdbQuit" not in done.stdout
    return done.stdout


def test_it_starts_on_the_case_that_fails_and_quits_cleanly(tmp_path):
    output = debug(tmp_path, "breakpoint()\n    return x + 1", "p x * 111\nq\n")
    assert "(Pdb) 222" in output  # x = 1 comes first, and passes


def test_it_stops_at_an_exception_in_the_students_own_frame(tmp_path):
    body = "import statistics; kept = [x] * (x < 2)\n    return 2 * statistics.mean(kept)"
    output = debug(tmp_path, body, "p kept, x\nq\n")
    assert "Stopped at StatisticsError" in output
    assert "(Pdb) ([], 2)" in output
