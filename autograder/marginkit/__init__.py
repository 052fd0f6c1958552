"""An engine for auto-graded programming assignments."""

import sys

# This file must parse on any Python, so that an old one gets a remedy and not a traceback.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "marginkit needs Python 3.11 or later, and this is "
        + sys.version.split()[0]
        + ". Try python3, or install a newer one from python.org."
    )

from marginkit.student.notebook import check

__all__ = ["check"]
