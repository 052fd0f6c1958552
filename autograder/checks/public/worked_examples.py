"""The examples that the handout works by hand, as (arguments, result) for each task.

Records are written as plain tuples. For 3.2 and 3.3 the result is the least error alone.
That of 4.3 is left out, because its second round has two best stumps.
"""

from math import log, sqrt
from typing import Any

_CENTRES = [[0, 0], [1, 0]]
_PROBES = [[0, 0], [1, 1], [2, 0]]

_LINE = [[1], [2], [3], [4], [5]]
_LINE_LABELS = [1, 1, -1, -1, 1]
_UNIFORM = [0.2, 0.2, 0.2, 0.2, 0.2]
_REWEIGHTED = [0.125, 0.125, 0.125, 0.125, 0.5]
_FIRST_VOTES = [1, 1, -1, -1, -1]
_A1, _A2 = log(2), log(3) / 2
_STAGED = [
    [_A1, _A1, -_A1, -_A1, -_A1],
    [_A1 - _A2, _A1 - _A2, -_A1 - _A2, -_A1 - _A2, _A2 - _A1],
]
_SEARCHES = [((_LINE, _LINE_LABELS, _UNIFORM), 0.2), ((_LINE, _LINE_LABELS, _REWEIGHTED), 0.25)]

_PLANE = [[0, 0], [0, 2], [3, 1], [4, 0], [6, 2]]
_PLANE_LABELS = [1, 1, 1, -1, -1]
_MEMBERS = [[[0], [4]], [[4], [8]], [[8], [0]]]

EXAMPLES: dict[str, list[tuple[tuple[Any, ...], Any]]] = {
    "1.1": [((_CENTRES, _PROBES, log(2)), [[1, 0.25, 0.0625], [0.5, 0.5, 0.5]])],
    "1.3": [(((_CENTRES, [2, -2], 0.25, log(2)), _PROBES), [1.25, -0.25, -0.625])],
    "2.2": [(([[0], [4], [1], [9]], [1, -1, 1, -1], [[0, 1], [2, 3]], 1, 0.05), 0.25)],
    "2.4": [(([[0.3, 0.2, 0.25], [0.15, 0.18, 0.35]], [1, 10], [0.1, 1, 100]), (10, 0.1))],
    "3.1": [(((0, 3, -1), _LINE), _FIRST_VOTES)],
    "3.2": _SEARCHES,
    "3.3": _SEARCHES,
    "4.1": [((0.2,), _A1), ((0.25,), _A2)],
    "4.2": [((_UNIFORM, _A1, _LINE_LABELS, _FIRST_VOTES), _REWEIGHTED)],
    "4.3": [((_LINE, _LINE_LABELS, 2), None)],
    "4.4": [((([(0, 3, -1), (0, 5, 1)], [_A1, _A2]), _LINE), _STAGED)],
    "4.5": [((_STAGED, _LINE_LABELS), ([4, 2 * sqrt(3)], [1, 1]))],
    "4.6": [(([-_A1, 0, _A1],), [0.2, 0.5, 0.8])],
    "5.1": [((_PLANE, _PLANE_LABELS), [[1, 1], [5, 1]])],
    "5.2": [(([[1, 1], [5, 1]], _PLANE), _PLANE_LABELS)],
    "5.3": [((_PLANE, _PLANE_LABELS, [[0, 3], [1, 4]]), (1, 0))],
    "6.2": [(((_MEMBERS, [[0, 1], [1, 2], [1, 2]]), [[1], [3], [5], [7]]), [1, -1, 1, -1])],
    "7.1": [
        (([[0], [4]], [1, -1], [[-1], [5], [6]], [1, -1, 1], 1, 0.05, 3), (0, 1 / 3, 0, 1 / 3)),
    ],
}
