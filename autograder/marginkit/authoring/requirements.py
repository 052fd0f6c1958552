"""Requirements files that pin the versions which are installed here, and so the ones that grade."""

import sys
from collections.abc import Iterator
from importlib import metadata

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
STAFF_ONLY = {
    "flask", "latex2mathml", "mammoth", "markdown-it-py", "mdit-py-plugins", "nh3", "openpyxl",
    "packaging", "py-landlock", "pygments", "pypdfium2", "pyseccomp", "python-dateutil", "pyyaml",
    "rich", "tomli-w", "tzdata", "waitress",
}  # fmt: skip


def for_students() -> str:
    """Exact on the grader's Python. On another, those versions may have no wheel."""
    lines = []
    for needed in _needed_by("marginkit"):
        if needed.name not in STAFF_ONLY:
            only = f" and {needed.marker}" if needed.marker else ""
            lines += [
                f'{needed.name}{_pin(needed)}; python_version == "{PYTHON}"{only}',
                f'{needed.name}{needed.specifier}; python_version != "{PYTHON}"{only}',
            ]
    return "\n".join(lines) + "\n"


def for_the_autograder(libraries: tuple[str, ...]) -> str:
    """Everything, however indirectly needed. `libraries` are modules that the assignment adds."""
    owners = metadata.packages_distributions()
    added = [name for module in libraries for name in owners.get(module.partition(".")[0], [])]
    pins: dict[str, str] = {}
    waiting = [*_needed_by("marginkit"), *map(Requirement, added)]
    while waiting:
        needed = waiting.pop()
        if (name := canonicalize_name(needed.name)) not in pins:
            pins[name] = _pin(needed)
            waiting += _needed_by(name) if pins[name].startswith("==") else []
    return "".join(_lines(name, pin) for name, pin in sorted(pins.items()))


def _lines(name: str, pin: str) -> str:
    """The image's Python may be an earlier patch release than the pinned version accepts."""
    accepted = metadata.metadata(name).get_all("Requires-Python") if pin.startswith("==") else None
    for bound in SpecifierSet(",".join(accepted or [])):
        if bound.operator == ">=" and bound.version.startswith(f"{PYTHON}."):
            return f'{name}\n{name}{pin}; python_full_version >= "{bound.version}"\n'
    return f"{name}{pin}\n"


def _needed_by(name: str) -> Iterator[Requirement]:
    """On Linux, and without extras."""
    linux = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}
    for needed in map(Requirement, metadata.requires(name) or []):
        if not needed.marker or needed.marker.evaluate(linux):
            yield needed


def _pin(needed: Requirement) -> str:
    try:
        return f"=={metadata.version(needed.name)}"
    except metadata.PackageNotFoundError:  # it is for Linux, and this is not
        return str(needed.specifier)
