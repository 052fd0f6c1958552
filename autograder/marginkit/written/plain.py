"""Judging a number or a choice as people write it.

Each judge returns True or False where the text commits to one answer, and None where a person must
read it. At most one value in any text can be judged right, so listing guesses gains nothing.
"""

import math
import re
from collections.abc import Mapping, Sequence

MAX_CHARACTERS = 4000  # a longer reply to a short question is left to a person

NUMBER = r"(?<![^\W_])(?<![\d.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e-?\d+)?"
HEDGE = re.compile(r"\b(?:or|not|maybe|perhaps|either|between|than|actually)\b|[<≤≥±]")
# As in "82 (or 83)" and "more than 82", but not "82, or 20.5%".
HEDGED_NUMBER = re.compile(rf"(?:{HEDGE.pattern})[\s*,]*(?:\w+\s+)?(?>{NUMBER})(?!\s*\\?%)")
BARE_LIST = re.compile(rf"(?:\W*?(?>{NUMBER})(?:\W+or\b)?){{3,}}+\W*")

# What people write around their answer. Each is set aside in turn, while some number remains.
ASIDES = [
    rf"(?:\bof(?:\s+the|\s+all)?|/)\s*{NUMBER}",  # 82 of 400
    rf"\b(?:tasks?|parts?|class|label)\s+\+?{NUMBER}|{NUMBER}-[a-z]+",  # task 2.5, 10-fold
    rf"{NUMBER}\s*(?:\\?%|per ?cent)",
    rf"{NUMBER}(?:\s*[-+]\s*\d+)+\s*=",  # 50 + 32 = 82
    r"\([^()]*\)",
    rf"(?<=[^\W\d])(?<!answer)(?<!error)(?<!errors)\s*[=≈]\s*{NUMBER}",  # with C = 10
]
# How people single out their answer among other numbers, the plainest way first.
EMPHASES = [
    rf"\banswer(?:\s+is)?[\s:=*]*({NUMBER})",
    rf"\*\*({NUMBER})[^*\d]*\*\*",
    rf"\A[\s*>]*({NUMBER})[^\d\n]*\n\s*[^\W\d]",  # alone on the first line, then an explanation
]


def judge_number(text: str, accepted: Sequence[float], tolerance: float) -> bool | None:
    def is_right(value: float) -> bool:
        return any(math.isclose(value, right, abs_tol=tolerance * 1.000001) for right in accepted)

    if len(text) > MAX_CHARACTERS:
        return None
    text = re.sub(r"[$`]", "", text.lower().replace("−", "-"))
    if BARE_LIST.fullmatch(text) and len(_numbers(text)) > 2 and not re.search("[=%/]", text):
        return False
    stated = _stated_number(text)
    if stated is None or re.search(rf"(?<![\d.]){stated:g}\s*\\?%", text):
        return None
    if is_right(stated):
        return None if HEDGED_NUMBER.search(text) else True
    # Wrong only if no other reading is right, and it is not a rate where a count was asked for.
    other_readings = _numbers(text) | _numbers(text.replace(",", ".").replace("-", " "))
    is_rate = not stated.is_integer() and all(float(right).is_integer() for right in accepted)
    return None if is_rate or any(map(is_right, other_readings)) else False


def judge_choice(text: str, choices: Mapping[str, str], correct: str) -> bool | None:
    words = _words(re.sub(r"(?i)^\W*(?:(?:the|my) )?(?:answer|choice|option)(?: is)?\b", "", text))
    for letter, choice in choices.items():
        if words in ([letter], _words(choice), [letter, *_words(choice)]):
            return letter == correct
    if len(words) > 1 and set(words) <= {*choices, "or", "and"}:
        return False
    # "(b), because ...". A letter with no mark after it may be a word, as "a" is.
    letters = set(re.findall(r"(?:^\W{0,4}|\()([a-z])[).:,*]", text.lower())) & set(choices)
    return letters == {correct} if len(letters) == 1 and not HEDGE.search(text.lower()) else None


def _stated_number(text: str) -> float | None:
    for aside in ASIDES:
        if len(_numbers(text)) > 1 and _numbers(shorter := re.sub(aside, " ", text)):
            text = shorter
    for pattern in [f"({NUMBER})", *EMPHASES]:
        if len(values := _numbers(" ".join(re.findall(pattern, text)))) == 1:
            return values.pop()
    return None


def _numbers(text: str) -> set[float]:
    return {float(number.replace(",", "")) for number in re.findall(NUMBER, text)}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
