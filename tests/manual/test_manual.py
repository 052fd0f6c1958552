"""What the manual says is so."""

import re
import shlex
import subprocess
import sys
import zipfile

import click
import pytest

from marginkit.cli import main
from samples import make_quick, plus, write
from support import ROOT, marginkit

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow
def test_adding_a_task_as_the_authoring_page_says(tmp_path):
    page = (ROOT / "docs/authoring.md").read_text("utf-8")
    marginkit("init", "course", cwd=tmp_path)
    course = make_quick(tmp_path / "course")
    additions = re.findall(r"^Add to `(\S+)`.*?```\w+\n(.*?)```", page, re.DOTALL | re.MULTILINE)
    assert len(additions) == 5
    for name, code in additions:
        old = (course / name).read_text("utf-8") if (course / name).exists() else ""
        write(course, plus(name, code, {name: old}))
    for command in re.search(r"Then:\n\n```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        output = marginkit(*shlex.split(command)[1:], cwd=course)
    assert "Verified: 1 mistakes" in output and " 0 survived" in output

    marginkit("release", cwd=course)
    with zipfile.ZipFile(course / "release/handout.zip") as handout:
        handout.extractall(kit := tmp_path / "kit")
    assert "Task 1.5: polynomial_kernel" in (kit / "README.md").read_text("utf-8")
    write(kit, {"kernel_svm.py": "def polynomial_kernel(X, Z, p): return X.dot(Z.T) ** p"})
    assert "Only the highest powers" in marginkit("check", "1.5", cwd=kit, status=1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)', page.read_text("utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_every_help_has_an_example():
    def commands(command):
        yield command
        if isinstance(command, click.Group):
            context = click.Context(command)
            for name in command.list_commands(context):
                yield from commands(command.get_command(context, name))

    assert [command.callback for command in commands(main) if "Example" not in command.help] == []


def test_help_imports_no_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "marginkit", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "verify" in done.stdout and "click" in done.stderr
    assert "numpy" not in done.stderr
