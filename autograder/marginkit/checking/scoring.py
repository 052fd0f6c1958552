"""The scoring rule: what one run of a task's checks earns.

A task's points are shared among its checks by their weights. Public checks count only beside a
hidden pass, since their answers could be copied in. If a required check fails, nothing counts.
"""

from collections.abc import Sequence

from marginkit.assignment.manifest import Task
from marginkit.checking.results import CheckResult, TaskResult


def mark_earned(checks: Sequence[CheckResult]) -> None:
    passed = [check for check in checks if not check.failure]
    has_hidden = any(not check.public for check in checks)
    is_shown = not has_hidden or any(not check.public for check in passed)
    is_barred = any(check.required and check.failure for check in checks)
    for check in checks:
        check.earned = is_shown and not is_barred and not check.failure


def share_earned(checks: Sequence[CheckResult]) -> float:
    total = sum(check.weight for check in checks)
    return sum(check.weight for check in checks if check.earned) / total if total else 0.0


def give_points(result: TaskResult, task: Task) -> None:
    """Set a result's points from its checks. After a change of points, no code need run again."""
    total = sum(check.weight for check in result.checks)
    for check in result.checks:
        check.points = task.points * check.weight / total if total else 0.0
    earned = sum(check.weight for check in result.checks if check.earned)
    result.score = round(task.points * earned / total, 2) if total else 0.0
    result.max_score, result.bonus = task.points, task.mode == "bonus"
