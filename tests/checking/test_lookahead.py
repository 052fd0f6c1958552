"""Calls that are sent ahead, and answers that are remembered, change no result."""

import random

import numpy as np
import pytest

from marginkit.checking.lookahead import Lookahead
from marginkit.checking.reference import NotRecorded, Reference
from marginkit.sandbox import protocol


class Squares:
    """Takes a Session's place. It gets through at most `most` calls of a batch."""

    program, seconds_spent = None, 0.0

    def __init__(self, most=100):
        self.most, self.trips = most, 0

    def call(self, function, args, kwargs, seconds):
        self.trips += 1
        return args[0] ** 2

    def call_many(self, function, calls, seconds):
        self.trips += 1
        return [b"%d" % protocol.decode(call, {}).args[0] ** 2 for call in calls[: self.most]]

    def unpack(self, function, args, outcome):
        return int(outcome)


def ask(session, script, numbers):
    runner = Lookahead(session, script)
    assert [runner.call("square", [n], {}, 1) for n in numbers] == [n * n for n in numbers]
    return runner.calls_made


def test_the_scripted_calls_take_one_trip():
    script = ask(Squares(), None, range(20))
    ask(session := Squares(), script, range(20))
    assert session.trips == 1


def test_any_calls_get_their_own_results_from_any_script():
    chance = random.Random(0)
    for _ in range(200):
        scripted, asked = (chance.choices(range(6), k=chance.randrange(12)) for _ in range(2))
        script = ask(Squares(), None, scripted)
        script.calls.insert(chance.randint(0, len(script.calls)), None)
        ask(Squares(most=chance.randint(1, 5)), script, asked)


def test_only_the_same_answers_to_the_same_check_are_not_judged_again():
    script = ask(Squares(), None, range(4))

    def judged(session, second=(2, 3)):
        runner, ran = Lookahead(session, script), []
        for check, numbers in {"first": (0, 1), "second": second}.items():
            if not runner.has_passed(check):
                ran.append(check)
                if all(runner.call("square", [n], {}, 1) == n * n for n in numbers):
                    runner.note_pass(check)
        return ran

    wrong_at_3 = Squares()
    wrong_at_3.call_many = lambda *request: [b"0", b"1", b"4", b"10"]
    for _ in range(2):  # a call that is not in the script cannot be vouched for
        assert "second" in judged(Squares(), second=(2, 3, 4))
    assert "second" in judged(Squares())
    assert "second" not in judged(Squares())
    for _ in range(2):
        assert "second" in judged(wrong_at_3)


class InProcess:
    def call(self, function, args, kwargs, seconds):
        return args[0](args[0](1)) if function == "twice" else int(args[0].integers(10**9))


def test_the_reference_tells_one_function_from_another():
    live = Reference(InProcess(), {}, {})
    recorded = Reference(None, {}, live.answers)
    for reference in (live, recorded):
        assert [reference.twice(lambda x, k=k: k * x) for k in (2, 3)] == [4, 9]
    with pytest.raises(NotRecorded):
        recorded.twice(lambda x: 5 * x)


def test_a_remembered_answer_uses_up_its_generator_too():
    reference = Reference(InProcess(), {}, {})
    draws = [
        [reference.draw(rng), reference.draw(rng)] for rng in map(np.random.default_rng, [0, 0])
    ]
    assert draws[0] == draws[1]
    assert draws[0][0] != draws[0][1]
