"""LaTeX as MathML, which browsers draw with no script and no font from elsewhere."""

import re
from xml.etree import ElementTree

from latex2mathml.converter import convert

ARGUMENTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3, "munderover": 3}


def to_mathml(latex: str, *, is_block: bool) -> str:
    """Raises ValueError, with the reason. Of what it does not know, latex2mathml makes nonsense."""
    try:
        mathml = convert(latex, display="block" if is_block else "inline")
        root = ElementTree.fromstring(mathml)
    except Exception as error:  # its own exceptions have no common base
        raise ValueError(f"it is malformed ({type(error).__name__})") from None
    if unknown := re.search(r"\\\w+|&", " ".join(root.itertext())):
        raise ValueError(f"{unknown[0]} is not supported there")
    if environment := re.search(r"\\begin\{(?!cases|array|[pbvV]?matrix)(.*?)\}", latex):
        raise ValueError(f"{environment[1]} is not supported; write one formula a line")
    if any(len(e) != ARGUMENTS.get(e.tag.rpartition("}")[2], len(e)) for e in root.iter()):
        raise ValueError("a command lacks an argument")
    # Browsers put no space round a function's name, and would show "n log n" as one word.
    return re.sub(r"<mi>(ln|log)</mi>", r'<mo lspace="0.17em" rspace="0.17em">\1</mo>', mathml)
