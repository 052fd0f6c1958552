"""A student's traced code, and a table of steps, as text."""

from marginkit.checking.results import Listing, Steps, TracedLine

WIDTH = 96
MAX_CODE_WIDTH = 58  # a longer line has its value on the next


def listing_lines(listing: Listing) -> list[str]:
    cell = "" if listing.cell is None else f", cell {listing.cell}"
    margin = min((len(line.text) - len(line.text.lstrip()) for line in listing.lines), default=0)
    digits = len(str(max((line.line for line in listing.lines), default=0)))
    texts = [
        f"{'>' if line.is_marked else ' '} {line.line:>{digits}}  {line.text[margin:]}"
        for line in listing.lines
    ]
    noted = [text for text, line in zip(texts, listing.lines, strict=True) if _beside(line)]
    column = max((len(text) for text in noted if len(text) <= MAX_CODE_WIDTH), default=30) + 3
    lines = [f"{listing.file}{cell}"]
    for text, line in zip(texts, listing.lines, strict=True):
        beside = _beside(line, WIDTH - column)
        if line.runs == 0:
            lines.append(f"{text + '   ':<{column}}{beside}")
        elif beside and len(text) > MAX_CODE_WIDTH:
            lines += [text, " " * column + beside]
        else:
            lines.append(f"{text:<{column}}{beside}".rstrip())
    return lines


def _beside(line: TracedLine, room: int = WIDTH) -> str:
    if line.runs == 0:
        return "(not run)"
    remarks = [f"shape {line.shape}"] if line.shape else []
    if line.runs and line.runs > 1:
        remarks.append(f"last of {line.runs}" if line.value else f"{line.runs} times")
    rest = f"   {', '.join(remarks)}" if remarks else ""
    value, room = line.value, max(room - len(rest), 24)
    if len(value) > room:
        value = f"{value[: room - 5].rpartition(', ')[0] or value[: room - 5]}, ..."
    return f"{value}{rest}".strip()


def table_lines(steps: Steps) -> list[str]:
    rows = [steps.columns, *steps.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return [
        f"{'>' if at == steps.first_wrong else ' '} {line}" for at, line in enumerate(lines, -1)
    ]
