"""The ways in which a submission is graded."""

from enum import Enum, auto


class Mode(Enum):
    FULL = auto()  # every check, with stand-ins for broken helpers
    PUBLIC = auto()  # the public checks alone, as Gradescope shows them at once
    HANDOUT = auto()  # the same on a student's machine, with a recording in place of the solutions


class Feedback(Enum):
    """How much work goes into explaining a failure. Scores are the same with each."""

    NONE = auto()  # the failing case, as it was found
    HINTS = auto()  # a smaller input, and the known mistake that it behaves like
    LINES = auto()  # the traced code too, and the search for the line
    LATER = auto()  # LINES, but put off for Grader.add_feedback wherever that saves time now
