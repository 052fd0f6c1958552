"""Nothing is served without a link, to another host name, or for another site."""

import re
import socket

from classroom import code
from reviewing import Person


def test_only_a_link_opens_the_site(course, client_for):
    course.grade({"ada.py": code(90)})
    client = client_for("kim")
    assert "90" in client.get(f"{client.root}/students/ada").text
    for path in ("/", "/students/ada", "/assets/review.js", f"{client.root[:-1]}/", "/é/students"):
        refused = client.get(path)
        assert refused.status_code == 403 and "ada" not in refused.text
    assert client.get(f"{client.root}/students", headers={"Host": "other.test"}).status_code == 403


def test_a_form_from_another_site_is_refused(course, client_for):
    course.grade({"ada.py": code(90)})
    client = client_for("ines")
    address, form = f"{client.root}/markers", {"name": "mallory"}
    for headers in (
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://localhost:1", "Sec-Fetch-Site": "same-site"},
    ):
        assert client.post(address, data=form, headers=headers).status_code == 403
    assert "mallory" not in client.get(address).text
    client.post(address, data=form, headers={"Origin": "http://localhost"})
    assert "mallory" in client.get(address).text


def test_a_marker_sees_no_name_and_decides_nothing(course, client_for, ines):
    signed = "## W1\nBy Ada Lovelace. ![](ada_lovelace.png)"
    files = {"stumps.py": code(9), "answers.md": signed, "ada_lovelace.png": b"png"}
    course.grade({f"Ada Lovelace/{name}": content for name, content in files.items()})
    kim = Person(client_for("kim", is_instructor=False))
    group = kim.open("code").select_one("#groups a")["href"]
    for path in ("", "answers/W1", "answers/W1/next", "code", group):
        assert "lovelace" not in str(kim.open(path)).lower()
    assert kim.open("answers/W1/next").select_one("#answer img")

    application = kim.client.application
    open_to_markers = ("answers.", "code.", "files.", "home", "asset", "to_do.is_regrading")
    for rule in application.url_map.iter_rules():
        if not rule.endpoint.startswith(open_to_markers) or rule.endpoint.endswith("of_student"):
            path = kim.client.root + re.sub("<.*?>", "1", rule.rule)
            method = "POST" if "POST" in rule.methods else "GET"
            assert kim.client.open(path, method=method).status_code == 403, rule

    ines().submit("markers", "#links form")
    kim.open("answers", status=403)


def test_a_port_in_use_is_named(course):
    course.grade({"ada.py": code(90)})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in course.run("review", "grades", "--port", port, status=1)
