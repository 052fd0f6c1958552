"""Two checks that watch the calls which all the others make, so that each slip is charged once."""

from checks.public.results import SHAPE
from marginkit.checking.api import CHANGED_ARGUMENT, slip_check

TAKE_ARRAYS = [
    *("1.1", "1.2", "1.3", "1.4", "2.2", "2.3", "2.4", "2.5", "3.1", "3.2", "3.3", "4.2"),
    *("4.3", "4.4", "4.5", "4.6", "5.1", "5.2", "5.3", "5.4", "6.1", "6.2", "7.1"),
]

test_shape = slip_check(SHAPE, [*TAKE_ARRAYS, "2.1", "4.1"])
test_arguments = slip_check(CHANGED_ARGUMENT, TAKE_ARRAYS)
