"""The archive to hand in."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path

_EMPTY_NOTEBOOK = {"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def write_archive(files: Mapping[str, bytes], path: Path) -> None:
    # Otter accepts several scripts only beside exactly one notebook.
    first, *others = [name for name in files if name.endswith(".ipynb") and "/" not in name] or [""]
    named = {f"notebooks/{name}" if name in others else name: data for name, data in files.items()}
    if not first:
        named["empty.ipynb"] = json.dumps(_EMPTY_NOTEBOOK).encode()
    unfinished = path.with_name(f".{path.name}.part")
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in named.items():
            archive.writestr(name, content)
    unfinished.replace(path)
