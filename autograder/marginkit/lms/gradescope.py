"""Gradescope's export of submissions."""

import re
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from marginkit.errors import UserError
from marginkit.lms.listing import Item
from marginkit.lms.parts import Found, submission_of
from marginkit.lms.submission import Origin, slug

INDEX = "submission_metadata.yml"


def read_download(items: list[Item]) -> Found:
    index = next((item.file for item in items if item.name == INDEX), None)
    if index is None or index.read is None:
        return [], items
    rest = {item.name: item for item in items if item.name != INDEX}
    attempts = defaultdict(list)
    for folder, (time, submitters) in _gradescope_index(index.read()).items():
        item = rest.pop(folder, None) if submitters else None
        for number, person in enumerate(submitters):  # each member of a group gets a result
            name, sid, email = (person.get(key, "") for key in (":name", ":sid", ":email"))
            ids = [(kind, value) for kind, value in (("sid", sid), ("email", email)) if value]
            identity = f"gradescope:{email.lower() or sid or f'{folder}.{number}'}"
            origin = Origin(identity=identity, name=name, ids=ids, submitted_at=time)
            if len(submitters) > 1:
                origin.group = folder
            if item is None:
                origin.warnings.append(f"{INDEX} lists {folder}, which is not there.")
            files = [("", item)] if item else []
            attempts[identity].append(submission_of(slug(name, sid or email), origin, files))
    submissions = []
    for found in attempts.values():
        found.sort(key=lambda one: one.origin.submitted_at or datetime.min.replace(tzinfo=UTC))
        if len(found) > 1:
            found[-1].origin.notes.append(f"The last of your {len(found)} attempts was graded.")
        submissions.append(found[-1])
    return submissions, list(rest.values())


def _gradescope_index(content: bytes) -> dict[str, tuple[datetime | None, list[dict[str, str]]]]:
    import yaml  # slow to import, and no other system needs it

    def time(text: str) -> datetime | None:
        if not text:
            return None
        moment = datetime.fromisoformat(re.sub(r" ?(Z|UTC)$", "Z", text))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)  # as YAML defines it

    def person(fields: dict[str, str]) -> dict[str, str]:
        return {key: "" if text in ("~", "null") else str(text) for key, text in fields.items()}

    # The base loader builds only strings, so that a student number keeps its leading zeros.
    loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    # Gradescope can end a "document" between two submissions, within its one mapping.
    content = re.sub(rb"(?m)^\.\.\.\r?$", b"", content)
    try:
        return {
            folder: (time(row.get(":created_at", "")), [*map(person, row.get(":submitters", []))])
            for folder, row in yaml.load(content, loader).items()
        }
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise UserError(f"{INDEX} is damaged ({error}). Export it again.") from None
