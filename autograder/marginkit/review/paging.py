"""A long list, a page at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

import flask

T = TypeVar("T")


@dataclass
class Page(Generic[T]):
    items: Sequence[T]
    first: int  # counted from 1
    total: int
    previous: str | None  # its address
    following: str | None


def one_page(items: Sequence[T], size: int) -> Page[T]:
    """The one that the request's `page` asks for."""
    request, last = flask.request, max(1, math.ceil(len(items) / size))
    number = min(max(request.args.get("page", 1, type=int), 1), last)

    def address(other: int) -> str | None:
        return f"?{urlencode({**request.args, 'page': other})}" if 1 <= other <= last else None

    start = (number - 1) * size
    shown = items[start : start + size]
    return Page(shown, start + 1, len(items), address(number - 1), address(number + 1))
