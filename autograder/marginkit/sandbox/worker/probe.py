"""What a fresh worker, which holds no student code, can and cannot reach."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from marginkit.sandbox.protocol import Probe, Probed
from marginkit.sandbox.worker.loader import describe

_NEVER_IMPORTED = {"__pycache__", "tests"}


def probe(request: Probe) -> Probed:
    faults = {}
    try:
        for folder in filter(os.path.isdir, sys.path):
            os.listdir(folder)  # noqa: PTH208
        _read(tempfile.__file__)
    except OSError as error:
        faults["Python's libraries"] = describe(error)
    try:
        Path("probe").write_bytes(b"written")
        _read("probe")
    except OSError as error:
        faults[f"its temporary folder, {Path.cwd()}"] = describe(error)
    walked = set()
    for name in request.modules:
        try:
            importlib.import_module(name)
            # It may have been imported before the worker was confined, and its other parts not.
            if (package := name.partition(".")[0]) not in walked:
                walked.add(package)
                _read_package(package)
        except BaseException as error:
            faults[name] = describe(error)
    return Probed(faults, list(filter(_is_readable, request.canaries)))


def _read_package(name: str) -> None:
    def stop(error: OSError) -> None:
        raise error

    for root in getattr(sys.modules[name], "__path__", []):
        for folder, subfolders, files in os.walk(root, onerror=stop):
            subfolders[:] = set(subfolders) - _NEVER_IMPORTED
            for file in files:
                if file.endswith((".py", ".so", ".pyd")):
                    _read(f"{folder}/{file}")


def _read(path: str) -> None:
    os.close(os.open(path, os.O_RDONLY))


def _is_readable(path: str) -> bool:
    try:
        _read(path)
    except OSError:
        return False
    return True
