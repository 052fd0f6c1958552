"""The pages that show what `marginkit similar` found."""

from bs4 import BeautifulSoup

from copying import ROOT, SEPARATE, in_a_notebook, renamed


def test_a_cluster_leads_to_its_pairs_side_by_side(course, client_for):
    original = SEPARATE["sample-1"]
    files = {f"{student}.py": code for student, code in SEPARATE.items()}
    files["x.ipynb"] = in_a_notebook(renamed(original))
    files["y.py"] = original.replace("k = len(wrong) // 2", "k = len(wrong) // 2  # <img src=x>")
    course.grade(files, "--assignment", ROOT)
    client = client_for("kim")

    def page(address):
        response = client.get(address)
        assert response.status_code == 200
        return BeautifulSoup(response.text, "html.parser")

    assert "has not been compared yet" in page(f"{client.root}/similarity").text
    course.run("similar", "grades")
    index = page(f"{client.root}/similarity")
    assert "3 share the same things" in index.text and "graded again" not in index.text
    link = next(link for link in index.select("td a") if link.text == "x and y")
    pair = page(link["href"])
    card = next(card for card in pair.select("section") if card.h2.text == "6.1 boost_three")
    left, right = card.select(".sides > div")
    assert "x.ipynb, cell" in left.h4.text and left.select("tr.rare")
    marked = {row.th.text: row.td.text for row in right.select("tr.rare, tr.common")}
    lines = files["y.py"].split("\n")
    for number, text in marked.items():
        assert lines[int(number) - 1].split() == text.split()
    assert any("<img src=x>" in text for text in marked.values()) and not pair.select("img")

    marker = client_for("lee", is_instructor=False)
    assert marker.get(f"{marker.root}/similarity/1").status_code == 403
    assert client.get(f"{client.root}/similarity/9").status_code == 404
    course.grade({"y.py": SEPARATE["sample-2"]}, "--assignment", ROOT)
    assert "graded again" in page(f"{client.root}/similarity").text
