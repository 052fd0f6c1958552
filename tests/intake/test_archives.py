"""Reading what one student hands in."""

import gzip
import io
import os
import random
import struct
import tarfile
import tracemalloc
import zipfile

import pytest

from classroom import write_tree, zipped
from marginkit.intake.archives import read_work
from marginkit.intake.entries import MB

CODE = {"stumps.py": b"x = 1\n", "lib/helper.py": b"y = 2\n"}


def tarred(files, mode="w:gz", extra=()):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
        for info in extra:
            archive.addfile(info)
    return content.getvalue()


@pytest.fixture
def read(tmp_path):
    return lambda name, content: read_work(write_tree(tmp_path, {name: content}) / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped(CODE)),
        ("a.ZIP", zipped(CODE, zipfile.ZIP_BZIP2)),
        ("a.zip", zipped(CODE, zipfile.ZIP_LZMA)),
        ("a.tar", tarred(CODE, "w")),
        ("a.tar.gz", tarred(CODE)),
        ("a.tar.xz", tarred(CODE, "w:xz")),
        ("really-a-tar.zip", tarred(CODE)),
        ("really-a-zip.py", zipped(CODE)),
        ("no-extension", zipped(CODE)),
        ("nested.zip", zipped({"inner.tgz": tarred({"again.zip": zipped(CODE)})})),
        ("windows.zip", zipped({name.replace("/", "\\"): data for name, data in CODE.items()})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_packing_gives_the_same_work(read, tmp_path, name, content):
    work = read(name, content)
    assert (work.files, work.notes, work.unreadable) == (CODE, (), None)
    assert work.digest == read_work(write_tree(tmp_path / "folder", CODE)).digest


def test_junk_is_dropped_before_it_counts(read, tmp_path):
    junk = ["__MACOSX/._stumps.py", "._stumps.py", ".git/hooks/a.py", "node_modules/a/b.py"]
    junk += [".ipynb_checkpoints/a.ipynb", "__pycache__/a.pyc", "env/bin/activate_this.py"]
    junk += ["marginkit/sandbox/worker.py", "marginkit/__init__.py"]
    junk += [f"env/lib/python3.11/site-packages/m{n}.py" for n in range(2100)]
    files = CODE | dict.fromkeys(junk, b"1") | {"env/pyvenv.cfg": b"home = /"}
    for work in read("a.zip", zipped(files)), read_work(write_tree(tmp_path / "folder", files)):
        assert {name for name in work.files if name.endswith("py")} == set(CODE)
        assert work.notes == ("The Python environment in env/ was skipped.",)


def test_own_folders_are_not_taken_for_junk(read):
    files = {"marginkit/stumps.py": b"1", "venv/boosting.py": b"2", "pyvenv.cfg": b"", "a.py": b"3"}
    assert read("a.zip", zipped(files)).files == files


def test_no_name_or_link_reaches_outside(read, tmp_path):
    write_tree(tmp_path, {"secret.py": "SECRET"})
    links = [tarfile.TarInfo("soft.py"), tarfile.TarInfo("hard.py")]
    for link, kind in zip(links, (tarfile.SYMTYPE, tarfile.LNKTYPE), strict=True):
        link.type, link.linkname = kind, str(tmp_path / "secret.py")
    names = {"../../up.py": b"1", "/etc/root.py": b"2", "C:\\drive.py": b"3"}
    work = read("a.tgz", tarred(names, extra=links))
    assert set(work.files) == {"up.py", "etc/root.py", "drive.py"}
    assert len(work.notes) == 2

    folder = write_tree(tmp_path / "folder", CODE)
    (folder / "link.py").symlink_to(tmp_path / "secret.py")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe.py")
    assert read_work(folder).files == CODE


def encrypted():
    content = bytearray(zipped({"stumps.py": "x = 1"}))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


def nested(depth):
    return zipped({"more.zip": nested(depth - 1)}) if depth else zipped(CODE)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.zip", b"", "is empty"),
        ("a.py", b" \n", "a.py is empty"),
        ("a.zip", zipped({}), "holds no files"),
        ("a.zip", zipped(CODE)[:-40], "cut short"),
        ("a.tar.gz", tarred(CODE)[:-60], "cut short"),
        ("a.zip", b"<html>Sign in</html>", "not a zip"),
        ("a.zip", encrypted(), "password"),
        ("a.rar", b"Rar!\x1a\x07\x00", "RAR"),
        ("a.7z", b"7z\xbc\xaf\x27\x1c", "7z"),
        ("a.pdf", b"%PDF-1.7", "no Python file or notebook, only a.pdf"),
        ("a.docx", zipped({"word/document.xml": "x"}), "only a.docx"),
        ("a.zip", nested(5), "more than 5 archives deep"),
        ("a.zip", zipped({f"{n}.py": "1" for n in range(2001)}), "more than 2,000 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_work_says_why(read, name, content, reason):
    assert reason in read(name, content).unreadable


@pytest.mark.parametrize("name", ["hw.txt", "hw", "hw.py.txt", "hw.ipynb.json", "hw.json"])
def test_code_with_an_odd_ending_is_readable(read, name):
    notebook = b'{"cells": [{"cell_type": "code", "source": "def f(): pass"}]}'
    assert read(name, notebook if "json" in name else b"def f(): pass").unreadable is None


def test_big_data_and_broken_archives_beside_good_code_are_only_notes(read):
    extras = {"big.pdf": bytes(17 * MB), "old.zip": b"PK\3\4 cut"}
    extras |= {f"images/{n}.png": b"1" for n in range(1100)}
    work = read("a.zip", zipped(extras | CODE))
    assert work.unreadable is None
    assert CODE.items() <= work.files.items()
    assert "old.zip is damaged" in work.notes[0]
    assert "big.pdf was skipped" in work.notes[1]
    assert work.files["big.pdf"] == b""  # so that a marker is sent to it
    assert len(work.notes) == 21


def declaring(size, content):
    """The zip, with its one entry claiming another size."""
    content = bytearray(content)
    struct.pack_into("<I", content, content.index(b"PK\1\2") + 24, size)
    return bytes(content)


def huge_tar(kind):
    info = tarfile.TarInfo("a.py")
    info.size, info.type = 2**32, kind
    return gzip.compress(info.tobuf() + bytes(MB))


@pytest.mark.parametrize(
    "bomb",
    [
        lambda: declaring(2**31, zipped({"a.py": bytes(MB)})),
        lambda: declaring(10, zipped({"a.py": bytes(40 * MB)})),
        lambda: huge_tar(tarfile.REGTYPE),
        lambda: huge_tar(tarfile.GNUTYPE_LONGNAME),
    ],
)
def test_bombs_are_refused_without_being_inflated(read, bomb):
    content = bomb()
    tracemalloc.start()
    work = read("a.zip", content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert work.unreadable
    assert peak < 8 * MB


def test_any_damage_gives_the_files_or_a_reason(read):
    rng = random.Random(0)
    for _ in range(400):
        content = bytearray(rng.choice([zipped(CODE), tarred(CODE), tarred(CODE, "w:bz2")]))
        for _ in range(rng.randint(1, 4)):
            content[rng.randrange(len(content))] = rng.randrange(256)
        work = read("a.zip", bytes(content))
        assert work.unreadable or work.files
