"""Which of a student's files hold code, and which only a person can read."""

import re
from pathlib import PurePosixPath

# Some browsers and course sites add an ending of their own.
_NOTEBOOK_ENDINGS = (".ipynb", ".ipynb.txt", ".ipynb.json")
CODE_ENDINGS = (".py", ".py.txt", *_NOTEBOOK_ENDINGS)
DOCUMENT_ENDINGS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".tex")


def is_notebook(path: str, content: bytes) -> bool:
    return path.lower().endswith(_NOTEBOOK_ENDINGS) or (
        re.match(rb'\s*\{\s*"(cells|nbformat|metadata)', content) is not None
        and b'"cell_type"' in content
    )


def is_code(path: str, content: bytes) -> bool:
    if path.lower().endswith(CODE_ENDINGS):
        return True
    is_open_ended = PurePosixPath(path.lower()).suffix in ("", ".txt", ".json")
    return is_open_ended and (b"\ndef " in b"\n" + content or is_notebook(path, content))
