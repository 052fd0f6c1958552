"""Seeded property tests of values as bytes."""

import contextlib
import random

import numpy as np

import records
from marginkit.sandbox import wire

RECORDS = {"Stump": records.Stump}


def random_value(chance, depth=0):
    plain = [None, True, -3, 10**30, 0.1, float("inf"), "é\ud800", b"\0", records.Stump(1, 0.5, -1)]
    shape = [chance.randrange(3) for _ in range(chance.randrange(4))]
    array = np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(chance.choice("?bIqfd"))
    inner = [random_value(chance, depth + 1) for _ in range(chance.randrange(4) * (depth < 3))]
    return chance.choice([chance.choice(plain), array, array.T, inner, tuple(inner), {"k": inner}])


def test_values_cross_the_pipe_unchanged():
    chance = random.Random(0)
    for _ in range(500):
        value = random_value(chance)
        message = wire.encode(value)
        copy = wire.decode(message, RECORDS)
        np.testing.assert_equal(copy, value)
        assert wire.encode(copy) == message  # so the types and shapes are the same too


def test_a_damaged_message_is_data_or_malformed_and_nothing_else():
    chance, refused = random.Random(1), 0
    for _ in range(5000):
        message = bytearray(wire.encode([random_value(chance), np.random.default_rng(0)]))
        for _ in range(chance.randint(1, 3)):
            message[chance.randrange(len(message))] = chance.choice(b'0159-,[]"{}e.')
        refused += 1
        with contextlib.suppress(wire.Malformed):
            wire.decode(bytes(message), RECORDS)
            refused -= 1
    assert 1000 < refused < 5000


def test_a_generator_carries_on_from_where_it_was():
    rng = np.random.default_rng(5)
    rng.integers(9, dtype=np.uint32)
    assert (
        wire.decode(wire.encode(rng), {}).integers(2**31, size=5).tolist()
        == rng.integers(2**31, size=5).tolist()
    )
