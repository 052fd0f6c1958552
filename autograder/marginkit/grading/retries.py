"""Code that is right when Python runs it earns its points.

A task is first tried with only the statements that it seems to need. Before it loses a point, it is
tried with more of its file, and in the end with all that Python would run.
"""

from collections.abc import Callable, Iterator
from contextlib import closing

from marginkit.checking.api import Wrong
from marginkit.checking.attempts import Attempt, TaskRunner
from marginkit.checking.cases import FailedCase
from marginkit.program import causes
from marginkit.program.reader import NOT_NEEDED, Program, with_statements
from marginkit.program.statements import Extent
from marginkit.sandbox.host.budget import TimeBudget
from marginkit.sandbox.host.session import Session
from marginkit.sandbox.protocol import FaultKind
from marginkit.wording import some

# For finding out whether skipped statements matter, apart from the time that the checks may take.
TRIAL_SHARE = 0.4
MAX_SUSPECTS = 6

OpenSession = Callable[[Program, TimeBudget], Session]
RunnerOn = Callable[[Session], TaskRunner]


class Retries:
    """The sessions that run more of one submission. Only one file's are open at a time."""

    def __init__(self, first: Session, open_session: OpenSession) -> None:
        self._first, self._open_session = first, open_session
        self._trials = TimeBudget(TRIAL_SHARE * first.budget.seconds)
        self._home = ""
        self._sessions: dict[Extent, Session] = {}
        self.used: dict[str, Session] = {}  # by function, where it was graded if not in the first
        self._cut_short: list[str] = []  # functions that there was no time to try again

    @property
    def seconds_spent(self) -> float:
        """On trials, which the first session's budget does not count."""
        return self._trials.used

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    def notes(self) -> list[str]:
        """For the student: what was skipped, repaired or run after all."""
        notes = [*self._first.program.notes, *self._first.notes]
        if not self.used:
            return notes
        # What failed to load in the first session may only have lacked its set-up.
        notes = [note for note in notes if NOT_NEEDED not in note and "NameError" not in note]
        notes += [note for session in self.used.values() for note in session.notes]
        notes.append(f"Your other top-level statements were run too, for {', '.join(self.used)}.")
        return list(dict.fromkeys(notes))

    def doubts(self) -> list[str]:
        if not self._cut_short:
            return []
        return [
            "Its scratch work is so slow that these were not tried with all of it run, "
            f"and might pass then: {some(self._cut_short)}."
        ]

    def best(
        self,
        function: str,
        attempt: Attempt,
        runner_on: RunnerOn,
        attempt_on: Callable[[Session], Attempt],
    ) -> tuple[Session, Attempt]:
        """The attempt that earns most, and the session in which it was made."""
        best = self._first
        for extent, session in self._wider_sessions(function):
            if not attempt.failed:
                break
            if self._trials.is_used_up:
                self._cut_short.append(function)
                break
            session.budget = self._trials
            if not _behaves_differently(attempt, session, runner_on(session)):
                continue
            session.budget = spent = TimeBudget(self._first.budget.seconds)
            again = attempt_on(session)
            gain = again.share_earned() - attempt.share_earned()
            # Among equals, show the failure that is left once the set-up has run.
            if gain > 0 or (gain == 0 and extent is Extent.SET_UP and _returns(again)):
                best, attempt = session, again
            # An attempt that brings nothing must not use up the time of later tasks.
            (self._first.budget if gain > 0 else self._trials).charge(spent.used)
        if best is not self._first:
            best.budget = self._first.budget
            self.used[function] = best
        return best, attempt

    def _wider_sessions(self, function: str) -> Iterator[tuple[Extent, Session]]:
        program = self._first.program
        home = program.functions[function].path
        if home != self._home:
            self.close()
            self._home, self._sessions = home, {}
            functions = [name for name, found in program.functions.items() if found.path == home]
            last = with_statements(program, functions, Extent.NEEDED)
            for extent in (Extent.SET_UP, Extent.IMPORTED, Extent.SCRIPT):
                wider = with_statements(program, functions, extent)
                if (wider.modules, wider.data_files) != (last.modules, last.data_files):
                    self._sessions[extent] = self._open_session(wider, self._trials)
                last = wider
        yield from self._sessions.items()


def _behaves_differently(attempt: Attempt, session: Session, runner: TaskRunner) -> bool:
    """Trying the failed cases alone is far cheaper than a whole attempt, and usually settles it."""
    failures = [f for f in attempt.failed.values() if not f.may_be_slowness]
    steps = [step for module in session.program.modules.values() for step in module.steps]
    if any(step.is_optional and step.is_risky for step in steps):
        failures += [f for f in attempt.failed.values() if f.may_be_slowness][:1]
    for failed in failures:
        again = runner.try_again(failed, attempt.stand_ins)
        if again is None or _described(again) != _described(failed):
            return True
    return False


def _described(failed: FailedCase) -> str:
    if failed.kind is FaultKind.TIMEOUT:
        return "timeout"
    if isinstance(failed.error, Wrong):  # its message may quote a timing, which always differs
        return f"wrong: {failed.error.actual!r}"
    return f"{failed.error} {failed.result!r}"


def _returns(attempt: Attempt) -> bool:
    """False if the scratch work only broke the worker."""
    return all(failed.kind is not FaultKind.CRASHED for failed in attempt.failed.values())


def cause_outside(
    function: str,
    attempt: Attempt,
    session: Session,
    open_session: OpenSession,
    runner_on: RunnerOn,
) -> causes.Cause | None:
    """What makes the function fail, if that lies in another part of the student's files."""
    failures = [failed for failed in attempt.failed.values() if not failed.slip]
    errors = [str(failed.error) for failed in failures if failed.kind is FaultKind.RAISED]
    if errors and (
        cause := causes.absent_thing(session.program, function, " ".join(errors + session.notes))
    ):
        return cause
    for _, suspect in zip(
        range(MAX_SUSPECTS), causes.suspects(session.program, function), strict=False
    ):
        if not failures or session.budget.is_used_up:
            break
        with closing(open_session(suspect.without, session.budget)) as trial:
            runner = runner_on(trial)
            if all(runner.try_again(failed, attempt.stand_ins) is None for failed in failures):
                return suspect.cause
    return None
