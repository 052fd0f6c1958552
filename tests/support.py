"""What many tests share: paths, and running the command as a user does."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def marginkit(*args, cwd=ROOT, status=0, env=None):
    done = subprocess.run(
        [sys.executable, "-m", "marginkit", *map(str, args)],
        cwd=cwd,
        env=env,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def real_data(name):
    """A third-party data file. They carry no licence, so the project does not ship them."""
    path = Path(os.environ.get("MARGINKIT_REAL_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"{name} is absent; set MARGINKIT_REAL_DATA to the folder that holds it")
    return path
