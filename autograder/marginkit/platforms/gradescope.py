"""Grading one submission into Gradescope's results.json. The Otter adapter reads the same format.

Run as: python -m marginkit.platforms.gradescope ASSIGNMENT SUBMISSION RESULTS [CONFINEMENT]
"""

import dataclasses
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from marginkit.assignment.layout import Assignment, open_assignment
from marginkit.assignment.manifest import Question
from marginkit.checking.results import CodeResult
from marginkit.grading.mode import Mode
from marginkit.grading.start import open_grader
from marginkit.intake.archives import read_work
from marginkit.intake.files import SubmissionFiles
from marginkit.sandbox.host.policies import policy_for
from marginkit.sandbox.policy import Policy
from marginkit.student.terminal import explanation
from marginkit.written.marking import WrittenAnswer, how_it_is_read, mark_answers

MAX_ANSWER_CHARS = 10_000
NOBODY = "65534:65534"
GRADER_FAILED = (
    "The autograder failed, through no fault of yours, and this is not your grade. "
    "Please tell your instructor."
)


def failed(detail: str) -> dict[str, Any]:
    return {
        "score": 0,  # Gradescope insists on one
        "output": GRADER_FAILED,
        "extra_data": {"status": "grader_error"},
        "tests": [
            {
                "name": "Autograder error",
                "status": "failed",
                "visibility": "hidden",
                "output": detail,
            }
        ],
    }


def grade(assignment: Assignment, work: SubmissionFiles, policy: Policy) -> dict[str, Any]:
    """Grades twice. What a student sees at once comes from a worker that met no hidden input."""
    manifest = assignment.manifest
    with open_grader(assignment, policy, Mode.PUBLIC) as public_grader:
        public = public_grader.grade(work)
        with public_grader.in_mode(Mode.FULL) as full_grader:
            full = full_grader.grade(work)
    if broken := [result for result in (public, full) if result.status == "grader_error"]:
        return failed(broken[0].message)
    answers = mark_answers(assignment, work)
    tests = [
        {
            "name": f"{task.function}: public checks",
            "number": task.id,
            "status": _status(task.status),
            "output": explanation(task, manifest),
            "visibility": "visible",
        }
        for task in public.tasks
    ]
    tests += [
        {
            "name": "written answer: how it is read",
            "number": answer.id,
            "status": "failed" if answer.status == "missing" else "passed",
            "output": how_it_is_read(answer),
            "visibility": "visible",
        }
        for answer in answers
    ]
    graded = {task.id: task for task in full.tasks}
    for id, set_task in manifest.scored_tasks.items():
        task = graded.get(id)
        output = explanation(task, manifest) if task else full.message
        score, status = (task.score, task.status) if task else (0, "failed")
        tests.append(_scored(id, set_task.function, score, set_task.points, status, output))
    tests += [_marked_answer(answer, manifest.questions[answer.id]) for answer in answers]
    if for_staff := [*full.doubts, *full.warnings]:
        told = {"name": "For staff to look at", "number": "staff", "visibility": "hidden"}
        tests.append(told | {"status": "failed", "output": "\n".join(for_staff)})
    return {
        "score": round(
            sum(task.score for task in full.tasks) + sum(a.score or 0 for a in answers), 2
        ),
        "output": _summary(public, work),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {
            "status": full.status,
            "protections": full.protections,
            "for_a_marker": [answer.id for answer in answers if answer.status == "pending"],
        },
        "tests": tests,
    }


def _scored(
    id: str, name: str, score: float, points: float, status: str, output: str
) -> dict[str, Any]:
    return {
        "name": name,
        "number": id,
        "score": score,
        "max_score": points,
        "status": _status(status),
        "output": output,
        "visibility": "after_published",
    }


def _marked_answer(answer: WrittenAnswer, question: Question) -> dict[str, Any]:
    """An answer that waits for a person has no score here, so that it cannot be taken for a 0."""
    if answer.score is not None and question.is_automatic:
        return _scored(
            answer.id,
            "written answer",
            answer.score,
            answer.max_score,
            answer.status,
            answer.message,
        )
    test = {"number": answer.id, "visibility": "after_published"}
    if answer.status == "missing":
        return test | {"name": "written answer", "status": "failed", "output": answer.message}
    waiting = f"A person must mark this, out of {answer.max_score:g}. It is not in this score."
    output = "\n\n".join(filter(None, [waiting, answer.message, answer.text[:MAX_ANSWER_CHARS]]))
    return test | {"name": "written answer: needs a marker", "output": output}


def _status(status: str) -> str:
    return "passed" if status == "passed" else "failed"


def _summary(public: CodeResult, work: SubmissionFiles) -> str:
    passed = sum(task.status == "passed" for task in public.tasks)
    verdict = (
        f"{passed} of {len(public.tasks)} tasks pass the public checks. "
        "Points appear when grades are published."
        if public.status == "graded"
        else f"Your code could not be read. {public.message}"
    )
    return "\n".join([verdict, f"Hash: {work.digest[:12]}", *public.notes])


def main(root: str, submission: str, results: str, confinement: str = "required") -> None:
    try:
        assignment = open_assignment(Path(root))
        private = [Path(submission), Path(results).parent]
        policy = policy_for(assignment, "off" if confinement == "off" else "required", private)
        if confinement == "other-user" and os.geteuid() == 0:
            policy = dataclasses.replace(policy, confinement="if-available", user=NOBODY)
        outcome = grade(assignment, read_work(Path(submission)), policy)
    except Exception:
        outcome = failed(traceback.format_exc())
    Path(results).write_text(json.dumps(outcome, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
