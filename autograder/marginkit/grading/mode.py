"""The three ways in which a submission is graded."""

from enum import Enum, auto


class Mode(Enum):
    FULL = auto()  # every check, with stand-ins for broken helpers
    PUBLIC = auto()  # the public checks alone, as Gradescope shows them at once
    HANDOUT = auto()  # the same on a student's machine, with a recording in place of the solutions
