"""An engine for auto-graded programming assignments."""

import sys

# This file must parse on any Python, so that an old one gets a remedy and not a traceback.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "marginkit needs Python 3.11 or later, and this is "
        + sys.version.split()[0]
        + ". Try python3, or install a newer one from python.org."
    )

__all__ = ["check"]


def check(*names: str) -> None:
    """Run the public checks of some tasks or files, as in check("3.2"), or of all of them.

    A function that is defined in a notebook's cell takes the place of the one in your files.
    """
    # Not at the top: under `python -m marginkit`, a student's files still lead the import path.
    from marginkit.student.notebook import show_checks

    show_checks(*names)
