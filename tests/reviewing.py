"""Using `marginkit review`: through its forms with no server, or as a process of its own."""

import re
import subprocess
import sys

from bs4 import BeautifulSoup


class Person:
    """Reads pages and fills in their forms, as a browser would."""

    def __init__(self, client):
        self.client = client

    def open(self, path, status=200):
        address = path if path.startswith("/") else f"{self.client.root}/{path}"
        response = self.client.get(address, follow_redirects=True)
        assert response.status_code == status, response.text
        return BeautifulSoup(response.text, "html.parser")

    def submit(self, page, selector, status=200, **typed):
        """`selector` finds the form. Returns the server's reply."""
        form = (self.open(page) if isinstance(page, str) else page).select_one(selector)
        assert form and form.name == "form", f"{selector} is not on the page"
        fields = {}
        for field in form.select("input[name]:not([type=file])"):
            if field.get("type") not in ("checkbox", "radio") or field.has_attr("checked"):
                fields.setdefault(field["name"], []).append(field.get("value", ""))
        fields |= {field["name"]: field.text for field in form.select("textarea")}
        for field in form.select("select"):
            chosen = field.select_one("[selected]") or field.option
            fields[field["name"]] = chosen.get("value", chosen.text)
        response = self.client.post(
            form["action"], data=fields | typed, headers={"Accept": "application/json"}
        )
        assert response.status_code == status, response.text
        return response.json


class Server:
    """`links` has the instructor's, and then each marker's."""

    def __init__(self, folder, *markers, port=0):
        options = [f"--port={port}", "--by=ines", *(f"--marker={name}" for name in markers)]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "marginkit", "review", folder, "--no-browser", *options],
            stdout=subprocess.PIPE,
            text=True,
        )
        lines = [self.process.stdout.readline() for _ in range(1 + len(markers))]
        self.links = [re.search(r"http://\S+", line)[0] for line in lines]
        self.port = int(re.search(r":(\d+)/", self.links[0])[1])

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.communicate()


def text_of(page, selector):
    found = page.select_one(selector)
    assert found, f"{selector} is not on the page"
    return " ".join(found.get_text(" ").split())
