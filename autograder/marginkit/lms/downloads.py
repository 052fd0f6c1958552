"""From whatever `grade` is pointed at to one submission for each student."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from zipfile import BadZipFile

from marginkit.assignment.layout import HANDOUT_MANIFEST
from marginkit.errors import UserError
from marginkit.intake.entries import ARCHIVE, Refused
from marginkit.intake.kinds import CODE_ENDINGS
from marginkit.lms import blackboard, brightspace, canvas, gradescope, moodle
from marginkit.lms.listing import Item, open_item, shared_start
from marginkit.lms.submission import Download, Origin, Submission, file_key

NOT_WORK = re.compile(r"\..*|~\$.*|readme(\.\w+)?|index\.html|.*\.(csv|tsv|xlsx?|sqlite)", re.I)
MAX_WRAPPERS = 5
# Canvas comes last, since its names are the least distinctive.
SYSTEMS = {
    "Gradescope": gradescope.read_download,
    "Moodle": moodle.read_download,
    "Blackboard": blackboard.read_download,
    "Brightspace": brightspace.read_download,
    "Canvas": canvas.read_download,
}


@contextmanager
def open_download(
    path: Path, expected: Collection[str], ours: Collection[Path] = ()
) -> Iterator[Download]:
    """Open a class. `expected` are the names of the files that one student hands in.

    `ours` are paths to pass over, such as an output folder inside the download.
    """
    with ExitStack() as stack:
        top = open_item(path.resolve(), {str(own.resolve()) for own in ours}, stack)
        try:
            download = _recognise(top, expected, packed=path.is_file())
        except (Refused, BadZipFile, zlib.error) as error:  # in a receipt or an index
            raise UserError(f"{path} cannot be read ({error}). Download it again.") from None
        if not download.submissions:
            raise UserError(" ".join([f"{path} holds no submissions.", *download.notices[:3]]))
        yield download


def _recognise(top: Item, expected: Collection[str], packed: bool) -> Download:
    outer = items = top.children()
    for _ in range(MAX_WRAPPERS):
        if download := _from_system(items):
            return download
        visible = [item for item in items if not _is_stray(item)]
        if len(visible) != 1 or visible[0].file:
            break
        items = visible[0].children()
    if top.file or _is_one_student(outer, expected, packed):
        notice = f"{top.name} looks like one student's work, and was graded as a class of one."
        return Download("one submission", _plain([top]), [notice])
    if items is outer or _is_one_student(items, expected, packed):
        return _from_entries(outer)
    # Zipping a folder wraps it. On disk, a lone folder is a student unless it holds several.
    if not packed and sum(_is_bundle(item, (*expected, ".ipynb")) for item in items) < 2:
        return _from_entries(outer)
    return _from_entries([*items, *filter(_is_stray, outer)])


def _from_system(items: list[Item]) -> Download | None:
    for system, read in SYSTEMS.items():
        submissions, rest = read(items)
        others = [item for item in rest if _may_hold_code(item) and not _is_stray(item)]
        if submissions and (system != "Canvas" or len(submissions) >= len(others)):
            added = _plain(others)
            for submission in added:
                submission.origin.warnings.append(
                    f"{submission.origin.source} is not named as {system} names its files, "
                    "so it was graded as a student of its own."
                )
            unused = [item for item in rest if item not in others]
            return Download(f"{system} download", submissions + added, _set_aside(unused))
    return None


def _from_entries(items: list[Item]) -> Download:
    strays = list(filter(_is_stray, items))
    submissions = _plain([item for item in items if not _is_stray(item)])
    download = Download("folder of submissions", submissions, _set_aside(strays))
    if len(submissions) == 1 and ARCHIVE.search(name := submissions[0].origin.source):
        download.notices.append(
            f"{name} was graded as one student. If it holds the class, point `grade` at it."
        )
    return download


def _plain(items: list[Item]) -> list[Submission]:
    """One submission for each item, named after it."""
    stems = [_stem(item) for item in items]
    uses = Counter(map(file_key, stems))
    # GitHub Classroom calls its repositories <assignment>-<username>.
    shared = shared_start(stems)
    cuts = [0, *(dash.end() for dash in re.finditer("-", shared))]
    submissions = []
    for item, stem in zip(items, stems, strict=True):
        clashes = uses[file_key(stem)] > 1
        student = item.name if clashes else stem
        ids = [("any", stem[cut:]) for cut in cuts]
        origin = Origin(identity=f"entry:{student}", name=student, ids=ids, source=item.name)
        if clashes:
            origin.warnings.append(
                f"Another entry is also called {stem}. They were graded apart: "
                "if they are one student's, put them in one folder."
            )
        submissions.append(Submission(student, origin, item.entries))
    return submissions


def _stem(item: Item) -> str:
    if item.file is None:
        return item.name
    stem = ARCHIVE.sub("", item.name) if ARCHIVE.search(item.name) else Path(item.name).stem
    stem = re.sub(r"\.(py|ipynb)$", "", stem)  # as in ada.ipynb.json
    return stem or item.name


def _is_one_student(items: list[Item], expected: Collection[str], packed: bool) -> bool:
    loose = [item for item in items if item.file and item.name in expected]
    scripts = [item for item in items if _is_script(item) and item not in loose]
    if not loose and not (packed and len(scripts) == 1):
        return False
    if loose and any(item.name == HANDOUT_MANIFEST for item in items):
        return True  # a short homework's handout has more folders of code than task files
    bundles = sum(_is_bundle(item, CODE_ENDINGS) for item in items)
    return len(loose) >= len(scripts) + bundles if loose else not bundles


def _is_bundle(item: Item, endings: tuple[str, ...]) -> bool:
    """Whether an item is an archive, or a folder with such a file."""
    if item.file:
        return bool(ARCHIVE.search(item.name))
    return any(entry.name.endswith(endings) for entry in item.entries())


def _is_script(item: Item) -> bool:
    return item.name.lower().endswith(CODE_ENDINGS)


def _may_hold_code(item: Item) -> bool:
    return not item.file or _is_script(item) or bool(ARCHIVE.search(item.name))


def _is_stray(item: Item) -> bool:
    if item.file:
        return bool(NOT_WORK.fullmatch(item.name))
    return item.name.startswith(".") or item.holds("gradebook.sqlite")


def _set_aside(items: list[Item]) -> list[str]:
    return [f"{item.name} is nobody's submission, and was not graded." for item in items]
