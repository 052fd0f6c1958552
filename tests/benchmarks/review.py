"""Each page of `marginkit review` with 1,000 students, against the 0.2 s that it may take.

The demo's samples are graded, and their results are copied. Each copy gets answers of its own and
one of 40 ways to fail. A mark is saved before every visit, so no page finds its figures ready.
"""

import gc
import shutil
import statistics
import time

from playwright.sync_api import sync_playwright

from marginkit.assignment.layout import open_assignment
from marginkit.authoring.samples import write_sample_class
from marginkit.course.run import grade_class
from marginkit.gradebook.changes import log_moves
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.store.database import open_gradebook
from marginkit.lms.roster import read_roster
from marginkit.lms.submission import Origin
from marginkit.review.access import give_link
from marginkit.review.app import create_app
from marginkit.review.site import Site
from reviewing import Person, Server
from support import ROOT

STUDENTS, VISITS, ALLOWED_SECONDS = 1000, 5, 0.2
PAGES = """to-do answers answers/W1 answers/W1/of/s1 code code/of/{task}/s1 students students/s1
    students/s1/files?name=stumps.py class markers""".split()  # noqa: SIM905
LOADED = "performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd / 1000"


def write_gradebook(folder):
    write_sample_class(open_assignment(ROOT), folder / "class", folder / "roster.csv")
    grade_class(folder / "class", folder / "grades", assignment_folder=ROOT)
    enlarge(folder)


def enlarge(folder):
    rows = [f"Sample {number},s{number}" for number in range(STUDENTS)]
    (folder / "roster.csv").write_text("\n".join(["Name,Username", *rows]))
    with open_gradebook(folder / "grades") as book, book.transaction():
        records = book.records()
        samples = [(r, *book.results(s)) for s, r in records.items() if s[-1].isdigit()]
        right = {task.id: task for task in book.results("sample-right")[0].tasks}
        for student in records:
            book.remove_student(student)
        for number in range(STUDENTS):
            record, code, answers = samples[number % len(samples)]
            name = f"s{number}"
            origin = Origin(identity=f"entry:{name}", name=name, ids=[("login", name)])
            book.put_record(record.model_copy(update={"student": name, "origin": origin}))
            tasks = [
                right[task.id]
                if task.status in ("passed", "missing")
                else task.model_copy(update={"signature": str(number % 40)})
                for task in code.tasks
            ]
            own = [each.model_copy(update={"text": f"{each.text} {number}"}) for each in answers]
            book.put_results(name, code.model_copy(update={"tasks": tasks}), own)
        book.update_settings(roster=read_roster(folder / "roster.csv"))
        log_moves(Grades(book), None, "copied")


def pages(folder):
    write_gradebook(folder)
    yield from in_the_server(folder / "grades")
    yield from in_a_browser(folder / "grades")


def failed_task(grades):
    with open_gradebook(grades) as book:
        return next(task.id for task in book.results("s1")[0].tasks if task.status != "passed")


def in_the_server(grades):
    """CPU time, which a busy machine does not stretch."""
    site, task = Site(grades), failed_task(grades)
    client = create_app(site).test_client()
    with open_gradebook(grades) as book:
        client.root = f"/{give_link(book, 'ines', is_instructor=True).secret}"
    person = Person(client)
    site.upkeep.run()
    gc.freeze()
    for path in PAGES:
        times = []
        for _ in range(VISITS):
            person.submit("answers/W1/next", "#mark", nothing="on")
            started = time.process_time()
            reply = client.get(f"{client.root}/{path.format(task=task)}", follow_redirects=True)
            times.append(time.process_time() - started)
            assert reply.status_code == 200
        yield f"review, the server's CPU: {path}", statistics.median(times), ALLOWED_SECONDS, 1


def in_a_browser(grades):
    """From asking for the page until its script has run."""
    task = failed_task(grades)
    with Server(grades) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, marking, link = browser.new_page(), browser.new_page(), server.links[0]
        marking.goto(f"{link}answers/W3/next")
        for path in PAGES:
            times = []
            for _ in range(VISITS):
                with marking.expect_navigation():
                    marking.keyboard.press("1")
                    marking.keyboard.press("Enter")
                page.goto(link + path.format(task=task))
                times.append(page.evaluate(LOADED))
            yield f"review, in Chromium: {path}", statistics.median(times), ALLOWED_SECONDS, 1
