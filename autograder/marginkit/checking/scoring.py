"""The scoring rule: what one run of a task's checks earns.

Ordinary checks share a task's points by weight, apart from a reserve for its special cases. Each
special case that is missed costs a fixed part of that reserve, until none is left. Nothing counts
until a hidden, ordinary check passes: public answers could be copied in, and a constant can pass a
special case. Nor does anything count if a required check fails.
"""

from collections.abc import Sequence

from marginkit.assignment.manifest import Task
from marginkit.checking.results import CheckResult, TaskResult

# As shares of the task. Weights alone could not make each of a dozen special cases worth noticing,
# and still leave most of the points to ordinary inputs.
SPECIAL_CASE = 0.15
ALL_SPECIAL_CASES = 0.3


def mark_earned(checks: Sequence[CheckResult]) -> None:
    hidden = [check for check in checks if not check.public and not check.special]
    is_shown = not hidden or any(not check.failure for check in hidden)
    is_barred = any(check.required and check.failure for check in checks)
    for check in checks:
        check.earned = is_shown and not is_barred and not check.failure


def share_earned(checks: Sequence[CheckResult]) -> float:
    # Rounded, so that equal scores compare as equal in whatever order they were added up.
    return round(sum(share for check, share in _shares(checks) if check.earned), 12)


def give_points(result: TaskResult, task: Task) -> None:
    """Set a result's points from its checks. After a change of points, no code need run again."""
    # Rounding the running total gives each check whole hundredths that add up exactly.
    total = given = result.score = 0.0
    shares = _shares(result.checks, task.points)
    for check, share in sorted(shares, key=lambda pair: not pair[0].earned):
        total += share
        check.points = round(round(total, 2) - given, 2)
        given = round(total, 2)
        if check.earned:
            result.score = given
    result.max_score, result.bonus = task.points, task.mode == "bonus"


def _shares(checks: Sequence[CheckResult], whole: float = 1) -> list[tuple[CheckResult, float]]:
    """Each check's part of the whole, ordinary checks first.

    A special check that failed has what it cost, and those that passed share what is left. Special
    checks with one title are one special case, which is charged once.
    """
    ordinary = [check for check in checks if not check.special]
    special = [check for check in checks if check.special]
    reserve = min(SPECIAL_CASE * len({check.title for check in special}), ALL_SPECIAL_CASES)
    weight = sum(check.weight for check in ordinary)
    per_weight = whole * (1 - reserve) / weight if weight else 0.0
    shares = [(check, check.weight * per_weight) for check in ordinary]

    left, charged = reserve, set[str]()
    for check in special:
        if check.failure:
            cost = 0.0 if check.title in charged else min(SPECIAL_CASE, left)
            shares.append((check, whole * cost))
            charged.add(check.title)
            left -= cost
    passed = [check for check in special if not check.failure]
    return shares + [(check, whole * left / len(passed)) for check in passed]
