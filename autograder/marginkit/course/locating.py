"""Finding the one assignment that a gradebook belongs to, wherever either has gone since."""

import os
from contextlib import suppress
from pathlib import Path

from marginkit.assignment.inputs import read_inputs
from marginkit.assignment.layout import STAFF_MANIFEST, Assignment, bundled_folder, open_assignment
from marginkit.assignment.manifest import Manifest, read_manifest
from marginkit.errors import UserError
from marginkit.gradebook.records import Settings


class AssignmentLost(UserError):
    """Staff must say where it is."""


def locate(
    settings: Settings, folder: Path, given: Path | None, homework: str | None
) -> Assignment:
    """`folder` is the gradebook's. `given` and `homework` are what the command was told."""
    graded = settings.manifest
    if graded is None:
        return open_assignment(given, homework)
    assignment = _find(settings, graded, folder, given, homework)
    if homework not in (None, assignment.homework):
        raise _another(folder, graded)
    return assignment


def _find(
    settings: Settings, graded: Manifest, folder: Path, given: Path | None, homework: str | None
) -> Assignment:
    remembered = _at_remembered_place(settings, folder.resolve(), graded, homework)
    if given:
        assignment = _open(given, graded, homework)
        is_remembered = remembered and remembered.root == assignment.root
        if not is_remembered and not _is_copy(assignment, graded, remembered):
            raise _another(folder, graded)
        return assignment

    here = _in_working_folder(graded, remembered, homework)
    if remembered is None:
        if here:
            return here
        raise AssignmentLost(
            f"The assignment, {graded.title}, is no longer at {settings.assignment}. "
            "Say where it is with --assignment."
        )
    if here is None or folder.resolve().is_relative_to(remembered.root):
        return remembered
    if here.manifest != remembered.manifest or read_inputs(here) != read_inputs(remembered):
        raise AssignmentLost(
            f"The class was graded with {remembered.root}, and this folder has a copy that differs "
            "from it. Say which to use with --assignment."
        )
    return remembered


def refuse_from_another_course(assignment: Assignment, folder: Path) -> None:
    """A download that is graded in one course's folder must not replace another course's work."""
    here = Path.cwd()
    if _is_course(here) and here != assignment.root:
        if _in_working_folder(assignment.manifest, assignment, None):
            return
        raise UserError(
            f"{folder} holds the grades of {assignment.manifest.title}, and this folder has "
            f"another assignment. Give -o another folder, or pass --assignment {assignment.root}."
        )


def is_bundled(assignment: Assignment) -> bool:
    return assignment.root == bundled_folder()


def _open(place: Path, graded: Manifest, wanted: str | None) -> Assignment:
    """A homework that has been renamed is known by its title, or else staff must name it."""
    name = graded.homework
    if name and (place / STAFF_MANIFEST).is_file():
        homeworks = read_manifest(place / STAFF_MANIFEST).homeworks
        same = [other for other, homework in homeworks.items() if homework.title == graded.title]
        if len(same) == 1:
            name = same[0]
        elif name not in homeworks and wanted:
            name = wanted
        elif name not in homeworks:
            raise AssignmentLost(
                f"{place} no longer has the homework {name}. Give its new name to `marginkit "
                "grade` as --homework."
            )
    return open_assignment(place, name)


def _at_remembered_place(
    settings: Settings, folder: Path, graded: Manifest, homework: str | None
) -> Assignment | None:
    places = [Path(settings.assignment)]
    if settings.is_bundled:
        places = [bundled_folder()]
    elif settings.folder:
        # First, since a course that is copied with its gradebook leaves the original behind.
        with suppress(ValueError):  # on another drive
            places.insert(0, folder / os.path.relpath(settings.assignment, settings.folder))
    else:  # format 1 did not record its own place
        places += [parent for parent in folder.parents if _is_course(parent)][:1]
    for place in places:
        if (place / STAFF_MANIFEST).is_file():
            assignment = _open(place, graded, homework)
            same_title = assignment.manifest.title == graded.title
            if same_title or _shares_most_tasks(assignment.manifest, graded):
                return assignment
    return None


def _in_working_folder(
    graded: Manifest, remembered: Assignment | None, homework: str | None
) -> Assignment | None:
    """A copy of the assignment in the working folder. The bundled one is never taken for that."""
    here = Path.cwd()
    if not _is_course(here) or (remembered and remembered.root == here):
        return None
    with suppress(UserError):
        assignment = _open(here, graded, homework)
        return assignment if _is_copy(assignment, graded, remembered) else None
    return None


def _is_course(folder: Path) -> bool:
    is_our_repository = (folder / "autograder/marginkit").is_dir()
    return (folder / STAFF_MANIFEST).is_file() and not is_our_repository


def _is_copy(assignment: Assignment, graded: Manifest, remembered: Assignment | None) -> bool:
    """Beside an original that still has the title, another title is another assignment."""
    manifest = assignment.manifest
    is_retitled_copy = remembered and manifest.title not in (
        graded.title,
        remembered.manifest.title,
    )
    return _shares_most_tasks(manifest, graded) and not is_retitled_copy


def _shares_most_tasks(one: Manifest, other: Manifest) -> bool:
    ours, theirs = ({task.function for task in m.scored_tasks.values()} for m in (one, other))
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _another(folder: Path, graded: Manifest) -> UserError:
    return UserError(
        f"{folder} holds the grades of {graded.title}, and that is another assignment. "
        "Grade it into another folder. If it is a retitled copy, give it the old title for one "
        "command."
    )
