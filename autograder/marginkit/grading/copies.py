"""Telling staff where the choice among a student's files could have cost points."""

from collections import defaultdict
from collections.abc import Callable

from marginkit.checking.results import CodeResult
from marginkit.intake.kinds import CODE_ENDINGS
from marginkit.program.reader import Program
from marginkit.wording import points, some

MAX_RIVALS = 2  # other copies that are graded for comparison


def add_doubts(
    result: CodeResult, program: Program, grade_from: Callable[[str, list[str]], CodeResult]
) -> None:
    """`grade_from(file, tasks)` grades those tasks from that file."""
    competing: dict[tuple[str, str], list[str]] = defaultdict(list)
    for task in result.tasks:
        chosen = program.functions[task.function]
        if not chosen.is_expected or task.status != "passed":
            for rival in chosen.rivals:
                competing[chosen.path, rival].append(task.id)

    tasks, tried = {task.id: task for task in result.tasks}, 0
    for (path, rival), ids in competing.items():
        said = f"{path} and {rival} differ in {some(ids)}, and {path} was graded."
        lost = [id for id in ids if tasks[id].status != "passed"]
        is_expected = all(program.functions[tasks[id].function].is_expected for id in lost)
        if not lost:
            result.warnings.append(f"{said} It lost no points there.")
            continue
        tried += 1
        other = grade_from(rival, lost) if tried <= MAX_RIVALS else None
        if other is None:
            said += " The other was not tried."
        elif gain := sum(max(task.score - tasks[task.id].score, 0) for task in other.tasks):
            said += f" The other would earn {points(gain)} more."
        else:
            if not is_expected:
                result.warnings.append(f"{said} The other earns no more.")
            continue
        (result.warnings if is_expected else result.doubts).append(said)
    del result.warnings[20:], result.doubts[20:]

    missing = [task for task in result.tasks if task.status == "missing"]
    unread = [name for name in program.work.skipped if name.lower().endswith(CODE_ENDINGS)]
    for path in sorted(program.sources.unreadable):
        if any(task.function.encode() in program.sources.files[path] for task in missing):
            unread.append(path)
    if missing and unread:
        absent = some([task.id for task in missing])
        result.doubts.append(f"{some(unread)} could not be read, and may hold tasks {absent}.")
