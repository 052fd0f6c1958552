"""Nothing is served without a link, to another host name, or for another site."""

from classroom import code


def test_only_a_link_opens_the_site(course, client_for):
    course.grade({"ada.py": code(90)})
    client = client_for("kim")
    assert "90" in client.get(f"{client.root}/students/ada").text
    for path in ("/", "/students/ada", "/assets/review.js", f"{client.root[:-1]}/", "/é/students"):
        refused = client.get(path)
        assert refused.status_code == 403 and "ada" not in refused.text
    assert client.get(f"{client.root}/students", headers={"Host": "other.test"}).status_code == 403
