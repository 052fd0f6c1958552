"""For the notebook's long runs: an estimate first, a way to go faster, and a progress bar."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from reports.threads import THREADS, thread_pool

S = TypeVar("S")
T = TypeVar("T")
QUIET_SECONDS = 3  # a shorter wait is not worth a word
ADVICE_SECONDS = 20
BAR_WIDTH = 30


def progress(steps: Sequence[T], faster: str) -> Iterator[T]:
    """Go through the steps. The first one gives the estimate."""
    start, is_shown = time.perf_counter(), False
    for done, step in enumerate(steps, 1):
        yield step
        spent = time.perf_counter() - start
        expected = spent * len(steps) / done
        # The first steps also pay for warming up, so a moment must have passed.
        if not is_shown and expected > QUIET_SECONDS and spent > 0.2 and done < len(steps):
            _announce(expected, faster)
            is_shown = True
        if is_shown:
            _draw_bar(done / len(steps), expected - spent)


def side_by_side(run: Callable[[S], T], steps: Sequence[S], faster: str) -> list[T]:
    """Return run(step) for each step, with progress. LIBSVM lets a few threads work at once."""
    with thread_pool() as pool:
        running = [pool.submit(run, step) for step in steps]
        # Those that run together count as one step for the estimate.
        batches = [running[start : start + THREADS] for start in range(0, len(steps), THREADS)]
        return [future.result() for batch in progress(batches, faster) for future in batch]


def with_progress(run: Callable[[int], T], rounds: int, faster: str) -> T:
    """Return run(rounds). Two short runs give the estimate, and the bar follows the clock."""
    one, three = _seconds(run, 1), _seconds(run, 3)
    expected = one + (three - one) / 2 * (rounds - 1)
    if expected <= QUIET_SECONDS:
        return run(rounds)
    _announce(expected, faster)
    start, is_over = time.perf_counter(), threading.Event()

    def follow_the_clock() -> None:
        while not is_over.wait(0.5):
            spent = time.perf_counter() - start
            _draw_bar(min(spent / expected, 0.99), max(expected - spent, 1))

    drawer = threading.Thread(target=follow_the_clock)
    drawer.start()
    try:
        result = run(rounds)
    finally:
        is_over.set()
        drawer.join()
    _draw_bar(1, 0)
    return result


def _seconds(run: Callable[[int], object], rounds: int) -> float:
    start = time.perf_counter()
    run(rounds)
    return time.perf_counter() - start


def _announce(seconds: float, faster: str) -> None:
    print(f"This will take about {_duration(seconds)}.", flush=True)
    if seconds > ADVICE_SECONDS:
        print(f"To go faster, stop this cell. {faster}", flush=True)


def _draw_bar(share: float, seconds_left: float) -> None:
    bar = "#" * int(BAR_WIDTH * share)
    left = f"about {_duration(seconds_left)} to go" if share < 1 else "done"
    ending = "" if share < 1 else "\n"
    print(f"\r[{bar:{BAR_WIDTH}}] {share:4.0%}, {left:24}", end=ending, flush=True)


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 100 else f"{seconds / 60:.0f} minutes"
