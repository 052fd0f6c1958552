"""Builds keep the model answers true of the data, or say which sentence is not."""

import tiny
from support import marginkit

MANIFEST = """
[entry_points]
findings = "facts"
load_data = "facts:load"

[data.sizes]
file = "sizes.txt"

[questions.W1]
prompt = "Is it large?"
points = 1
data = "sizes"
findings = "size"
"""
FACTS = """
def load(root, spec):
    return list(map(int, (root / spec.file).read_text().split()))

def size(sizes):
    return {"all": ", ".join(map(str, sizes)), "large": max(sizes) > 10}
"""
ANSWER = """## W1

They are <!-- computed: W1.all -->0, 0 cm. So one
is large.<!-- true if: W1.large --> That is all.
"""


def test_figures_follow_the_data_and_a_false_sentence_is_quoted(tmp_path):
    files = {"facts.py": FACTS, "sizes.txt": "3 4 50", "solutions/answers.md": ANSWER}
    tiny.write_course(tmp_path, more_manifest=MANIFEST, files=files)
    assert "reword" not in marginkit("build", cwd=tmp_path)
    assert "-->3, 4, 50 cm." in (tmp_path / "solutions/answers.md").read_text()

    (tmp_path / "sizes.txt").write_text("7")
    assert "findings.json" in marginkit("build", "--check", cwd=tmp_path, status=1)
    told = 'line 4: the data of W1 does not bear out "So one is large."'
    assert told in marginkit("build", cwd=tmp_path)
    assert "-->7 cm." in (tmp_path / "solutions/answers.md").read_text()

    (tmp_path / "sizes.txt").write_text("")
    assert "figures of W1 are not those of this data" in marginkit("build", cwd=tmp_path)
