"""A real server and a real browser: the keyboard alone, two markers, and hostile answers."""

import io
import json
import socket

import pytest
from PIL import Image
from playwright.sync_api import expect

from classroom import code, read_csv, write_tree, zipped
from reviewing import Server

ROSTER = """Student,ID,SIS User ID,Section,Homework 3 (7)
Points Possible,,,,100
"Sample, Ada",101,,A,
"Sample, Bo",102,,A,
"Sample, Cy",103,,A,
"Sample, Di",104,,A,
"""


def press(page, *keys):
    """The last key leads to another page. A longer string is typed."""
    with page.expect_navigation():
        for key in keys:
            is_key = len(key) == 1 or key in ("Enter", "Tab") or key.startswith("Shift+")
            page.keyboard.press(key) if is_key else page.keyboard.type(key)


def test_from_a_fresh_grading_to_its_export_by_keyboard(course, new_page):
    course.add_late_rule()
    handed_in = {
        "sampleada_LATE_101": (90, "What, and its cause."),
        "samplebo_102": (50, "Only what."),
        "samplecy_103": (96, "Only  what."),
        "someone_999": (96, "No idea."),
    }
    download = {
        f"{name}_1_hw.zip": zipped({"stumps.py": code(score), "answers.md": f"## W1\n{answer}"})
        for name, (score, answer) in handed_in.items()
    }
    write_tree(course.folder, {"download.zip": zipped(download), "canvas.csv": ROSTER})
    course.grade(None, "--roster", "canvas.csv", path="download.zip")
    keys_for = {"What, and its cause.": "12", "Only what.": "1", "No idea.": "0"}

    with Server(course.out) as first:
        page = new_page(first.links[0])
        page.keyboard.press("e")
        expect(page.locator("#export .refused")).to_contain_text("4 of 4 scores are not ready")
        press(page, "n", "Sample, Di (104)", "Tab", "Her name is in it", "Enter")
        press(page, "n", "Mar 28 at 9:30am", "Tab", "As Canvas shows", "Enter")

        press(page, "Enter")
        page.keyboard.press("Enter")
        expect(page.locator(".refused")).to_contain_text("press 0")
        answer = page.inner_text("#answer")
        press(page, "2", "Enter")
        press(page, "u")
        assert page.inner_text("#answer") == answer
        assert page.inner_text("#total") == "–"
        press(page, *keys_for[answer], "c", "See 3.1 of the notes.", "Enter")

        first.process.kill()
        first.process.wait()
        for key in (*keys_for[page.inner_text("#answer")], "Shift+Digit1", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(".refused")).to_contain_text("Not saved")

    with Server(course.out, port=first.port) as second:
        assert second.links == first.links
        press(page, "Enter")
        press(page, "b")
        assert page.input_value("#mark textarea") == "See 3.1 of the notes."
        press(page, "n")
        press(page, *keys_for[page.inner_text("#answer")], "Enter")
        expect(page.locator("main")).to_contain_text("W1 is done")

        press(page, "g", "c")
        press(page, "Enter")
        press(page, "s", "80", "Tab", "One slip", "Enter")
        assert page.inner_text("#notice") == "Gave 80 to 1 student."
        press(page, "g", "t")
        press(page, "e")
        press(page, "e")  # a second export replaces the first
        with page.expect_download() as download:
            page.keyboard.press("1")
        upload = read_csv(download.value.path())[1:]
        scores = {row["ID"]: float(row["Homework 3 (7)"]) for row in upload}
        assert scores == {"101": 84.6, "102": 81, "103": 97, "104": 96}
    assert second.process.returncode == 0
    assert sorted(course.scores.values()) == sorted(scores.values())
    assert "One slip" in (course.out / "feedback/samplebo_102.html").read_text("utf-8")


def test_two_markers_at_once(course, new_page):
    files = {f"s{n}/answers.md": f"## W1\nAnswer {n}." for n in range(3)}
    course.grade(files | {f"s{n}/stumps.py": code(50) for n in range(3)})
    with Server(course.out, "kim", "lee") as server:
        kim, lee = map(new_page, server.links[1:])
        press(kim, "Enter")
        press(lee, "Enter")
        kims, lees = kim.inner_text("#answer"), lee.inner_text("#answer")
        assert kims != lees
        lee.goto(kim.url.replace(*server.links[1:]))
        expect(lee.locator("main")).to_contain_text("kim is reading this answer now")
        press(kim, "1", "Enter")
        assert kim.inner_text("#answer") not in (kims, lees)

        lee.keyboard.press("2")
        lee.keyboard.press("Enter")
        expect(lee.locator(".refused")).to_contain_text("kim has given this answer 1 / 4 (a)")
        assert "lee" not in course.marks("log")
        press(lee, "Tab", "Enter")  # replaces it, knowingly
        assert lee.inner_text("#answer") == lees
        press(kim, "0", "Enter")
        expect(kim.locator("main")).to_contain_text("Other markers have the rest")

        # A comment goes under the line that is chosen.
        course.grade({"s0/stumps.py": f"{code(50)}def stump_predict(x):\n    return x\n"})
        press(kim, "g", "c")
        press(kim, "Enter")
        kim.click("table.code label:has-text('3')")
        press(kim, "Not x.", "Enter")
        assert "Not x." in kim.inner_text("table.code tr:has-text('return x') + tr")
    log = course.marks("log")
    assert f"kim  s{kims[-2]}  W1: none -> 1" in log and f"lee  s{kims[-2]}  W1: 1 -> 3" in log


@pytest.fixture
def listener():
    """Where hostile work tries to fetch from."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield f"http://127.0.0.1:{listening.getsockname()[1]}/"
        with pytest.raises(BlockingIOError):
            listening.accept()


def test_hostile_work_runs_nothing_and_fetches_nothing(course, listener, new_page):
    run = f"fetch('{listener}');alert(1)"
    tags = (
        f'<script>{run}</script><img src="{listener}" onerror="{run}"><iframe src="{listener}">'
        f'</iframe><link rel="preconnect" href="{listener}"><style>@import "{listener}";</style>'
        f'<p style="background: url({listener})" onclick="{run}">styled</p><base href="{listener}">'
        f'<meta http-equiv="refresh" content="0; url={listener}"><object data="{listener}">'
        f'</object><form id="mark" action="{listener}"><input name="earned" value="b"></form>'
    )
    answer = (
        f"## W1\nIf a <b and c> d, then $\\frac{{1}}{{n}}$ and \\(x^2\\).\n\n{tags}\n\n"
        f"![]({listener}) [go](javascript:alert(1)) $\\href{{{listener}}}{{y}}$ "
        "$\\text{<img src=x onerror=alert(1)>}$\n\n| p | q |\n|---|---|\n| 1 | 2 |\n\n"
        "![](plots/w1.svg) ![](../../markers) See scan.pdf."
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20" onload="{run}">'
        f'<script>{run}</script><image href="{listener}"/></svg>'
    )
    scan = io.BytesIO()
    Image.new("L", (60, 80)).save(scan, "PDF")
    action = b"/OpenAction << /S /URI /URI (%s) >> /Type /Catalog" % listener.encode()
    files = {
        "stumps.py": code(9),
        "answers.md": answer,
        "plots/w1.svg": svg,
        "scan.pdf": scan.getvalue().replace(b"/Type /Catalog", action),
        "report.html": f'{tags}<p style="height: 300vh"></p><h2 id="kernel">The kernel</h2>',
        "notes.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": tags}]}),
    }
    course.manifest.write_text(course.manifest.read_text() + '[report_sections]\nW1 = "kernel"')
    course.grade({f"ada/{name}": content for name, content in files.items()})

    with Server(course.out) as server:
        page = new_page(f"{server.links[0]}answers/W1/next")
        shown = page.inner_text("#answer")
        assert "If a <b and c> d" in shown and f"<script>{run}</script>" in shown
        assert page.locator("#answer mfrac").count() == page.locator("#answer msup").count() == 1
        assert page.inner_text("#answer td >> nth=1") == "2"
        widths = page.eval_on_selector_all("#answer img", "all => all.map(i => i.naturalWidth)")
        assert widths == [30]
        assert not page.locator("#answer :is([href], [style], [onclick], [id], input)").count()
        scanned = page.frame_locator("iframe[title='scan.pdf']").get_by_alt_text("Page 1 of 1")
        expect(scanned).to_be_visible(timeout=30_000)
        page.locator("iframe[title*=report]").scroll_into_view_if_needed()
        section = page.frame_locator("iframe[title*=report]").get_by_text("The kernel")
        expect(section).to_be_in_viewport(timeout=30_000)

        picture = page.get_attribute("#answer img", "src")
        for address in page.eval_on_selector_all("[target=_blank]", "all => all.map(a => a.href)"):
            if not address.endswith(picture):
                assert "sandbox;" in page.goto(address).headers["content-security-policy"]
        reply = page.request.get(f"http://127.0.0.1:{server.port}{picture}")
        assert reply.headers["content-disposition"] == "attachment"
