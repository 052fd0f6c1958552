"""Making Python's cycle collector run less often, in the processes that are ours alone."""

import gc


def collect_seldom() -> None:
    """Syntax trees, results and imports make many objects and few cycles, so looking is wasted."""
    gc.set_threshold(50_000, 10, 10)
