"""The files that `--data` reads, and those that it refuses."""

import io
import random

import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from data import load
from marginkit.assignment.manifest import DataSet
from marginkit.errors import UserError
from support import real_data

X = np.array([[1.5, 20.25], [-0.5, 3], [2.25, 4.125], [7, 1.5]])
Y = [-1, 1, -1, 1]
ROWS = "1.5,20.25,cat\n-0.5,3,dog\n2.25,4.125,cat\n7,1.5,dog\n"
TABLE = "width,height,kind\n" + ROWS
NUMBERS = ROWS.replace("cat", "0").replace("dog", "1")
OCTAVE = (
    "# Created by Octave\n# name: X\n# type: matrix\n# rows: 4\n# columns: 2\n"
    " 1.5 20.25\n -0.5 3\n 2.25 4.125\n 7 1.5\n\n"
    "# name: y\n# type: matrix\n# rows: 1\n# columns: 4\n 1 2 1 2\n"
)


@pytest.fixture
def read(tmp_path):
    def read(content, test=None, labels=None, **options):
        for key, body in {"file": content, "test_file": test, "label_file": labels}.items():
            if body is not None:
                (tmp_path / key).write_bytes(body.encode() if isinstance(body, str) else body)
                options[key] = key
        return load(tmp_path, DataSet(**options))

    return read


def mat(version="5", **variables):
    savemat(file := io.BytesIO(), variables, format=version)
    return file.getvalue()


def mat73(**variables):
    h5py = pytest.importorskip("h5py")  # it is not installed on the newest Python
    with h5py.File(file := io.BytesIO(), "w", userblock_size=512) as hdf5:
        for name, array in variables.items():
            hdf5[name] = np.atleast_2d(array).astype(float).T
            hdf5[name].attrs["MATLAB_class"] = np.bytes_("double")
    return b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + file.getvalue()[128:]


def prefixed(text, cells):
    return "".join(f"{c},{line}\n" for c, line in zip(cells, text.splitlines(), strict=True))


SAME_DATA = {
    "header": TABLE,
    "no header": NUMBERS,
    "Windows": b"\xef\xbb\xbf" + TABLE.replace("\n", "\r\n").encode(),
    "Excel's Unicode text": TABLE.replace(",", "\t").encode("utf-16"),
    "decimal commas": "sep=;\n" + TABLE.replace(",", ";").replace(".", ","),
    "padded": "  " + TABLE.replace(",", "   ").replace("\n", " \n  "),
    "title and units": "Plants, 2024\n\nwidth,height,kind\ncm,cm,\n" + ROWS + ",,\n",
    "title above spaces": "A table of many plants\n" + ROWS.replace(",", " "),
    "stray separators": TABLE.replace("\n", ",\n"),
    "letter case": TABLE.replace("cat", " CAT ", 1),
    "spellings of 1": NUMBERS.replace("3,1", "3,+1.0"),
    "savetxt": "# width,height,kind\n" + NUMBERS,
    "pandas's names": "0,1,2\n" + NUMBERS,
    "pandas's index": prefixed(TABLE, ["", 0, 1, 2, 3]),
    "R's row names": "width,height,kind\n" + prefixed(ROWS, ['"1"', '"2"', '"3"', '"4"']),
    "remarks": prefixed(TABLE, ["Notes", "checked", "", '"two\nlines"', ""]),
    "label first": prefixed("1.5,20.25\n-0.5,3\n2.25,4.125\n7,1.5", [2, 10, 2, 10]),
    "repeated header": TABLE.replace("2.25", "width,height,kind\n2.25"),
    "ARFF": "@relation r\n@attribute kind {cat,dog}\n@data\n" + ROWS,
    "LIBSVM": "0 1:1.5 2:20.25 # a\n1 qid:1 1:-.5 2:3\n\n0 2:4.125 1:2.25\n+1 1:7 2:1.5",
    "LIBSVM from 0": "0 0:1.5 1:20.25\n1 0:-.5 1:3\n0 0:2.25 1:4.125\n1 0:7 1:1.5",
    "MAT 4": mat("4", X=X, y=np.array(Y, float)),
    "MAT 5, transposed": mat(X=X.T, Y=Y, C=1.0, kernel="rbf"),
    "MAT 5, sparse": mat(features=csc_array(X), labels=Y),
    "MAT 5, struct": mat(train={"X": X, "y": Y}),
    "MAT 5, words": mat(X=X, y=np.array(["cat", "dog", "cat", "dog"], object)),
    "MAT 5, one-hot": mat(X=X, Y=np.eye(2)[[0, 1, 0, 1]]),
    "MAT 5, one matrix": mat(table=np.c_[X, Y]),
    "Octave": OCTAVE,
}


@pytest.mark.parametrize("form", SAME_DATA)
def test_every_form_gives_the_same_data(read, form):
    data = read(SAME_DATA[form])
    assert data.X.tolist() == X.tolist()
    assert data.y.tolist() == Y


def test_mat_73_gives_the_same_data(read):
    data = read(mat73(X=X, y=Y))
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), Y)


REFUSED = {
    "": "no rows",
    "width,height,kind\n": "no rows of numbers",
    TABLE.replace("-0.5", "?"): r"row 3, column 1 \('width'\): the value is missing.*--drop 1",
    NUMBERS.replace("1.5,20.25", "?,?"): "row 1, column 1: the value is missing",
    ROWS.replace("1.5,20.25", "x,x"): "row 1, column 1: 'x' is not a number",
    NUMBERS.replace("1.5,20", "#N/A,20"): "row 1, column 1: the value is missing",
    NUMBERS.replace("20.25,0", "20.25"): "row 1 has 2 cells",
    TABLE.replace("3,dog", "3,dog,4"): "row 3 has 4 cells",
    TABLE.replace("3,dog", "3,"): "row 3: the label is missing",
    TABLE + "1,2,eel\n": "make 3.*'eel'.*row 6",
    TABLE.replace("dog", "cat"): "make 1",
    TABLE.replace("20.25", "1e999"): "row 2, feature 2",
    TABLE.replace("20.25", '"2,000.5"'): "thousands separator",
    "1,234;5;a\n7;6;b\n8;7;a\n": "decimals or thousands",
    prefixed(NUMBERS, [0, 0, 1, 1]): "unclear.*column 1, column 4.*--label",
    prefixed(NUMBERS, "MMFF"): "unclear",
    "0,1.5,a\n1,2.5,b\n0,3.5,c\n": "unclear",
    "1.5,2.5\n2.5,3.5\n3.5,4.5\n": "--label-file",
    "1,1,a\n1,1,b\n": "no feature varies",
    "1 1:2\n-1 1:x\n": "row 2: '1:x'",
    "1 1:2\n1:3 2:4\n": "row 2 has no label",
    "1 1:2\n-1 999999999999:1\n": "limit",
    OCTAVE.replace("type: matrix", "type: cell"): "save -v7",
    mat(a=X, b=X, c=X): "make 3",
    mat(train=X, test=X): "no two-class data set",
    mat(X=X, y=[1, 2, 1]): "no two-class data set",
    mat(X=X * np.nan, y=Y): "row 1, feature 1",
    mat(X=X, y=Y)[:150]: "not a readable MAT file",
    b"PK\3\4": "Save the table as CSV",
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.items(), ids=REFUSED.values())
def test_a_refusal_names_the_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


def test_options_name_columns_by_title_or_number(read):
    table = prefixed(TABLE, ["sex", 0, 0, 1, 1])
    assert read(table, label="SEX", drop=["4"]).y.tolist() == [-1, -1, 1, 1]
    assert read(table, label=4, drop=["sex", "height"]).features == ("width",)
    assert read(SAME_DATA["LIBSVM"], drop=["1"]).X.tolist() == X[:, 1:].tolist()
    with pytest.raises(UserError, match="'sex', 'width'"):
        read(table, label="colour")


def test_a_is_class_plus_one_and_integers_do_not_wrap(read):
    data = read(mat(b=np.uint16([[9, 9], [8, 8]]), a=np.uint16([[1, 2], [3, 4], [5, 6]])))
    assert data.y.tolist() == [1, 1, 1, -1, -1]
    assert (data.X[0] - data.X[-1]).tolist() == [-7, -6]


def test_the_test_file_follows_the_training_file(read):
    data = read(TABLE, test="height,width,kind\n1,2,Dog\n3,4,dog\n", label="kind")
    assert (data.X_test.tolist(), data.y_test.tolist()) == ([[2, 1], [4, 3]], [1, 1])
    assert read("1 1:1 3:1\n0 2:1\n", test="0 1:5\n").X_test.tolist() == [[5, 0, 0]]
    with pytest.raises(UserError, match="test_file: row 1 has the label '0'"):
        read(TABLE, test=NUMBERS)


def test_labels_in_a_file_of_their_own(read):
    features = "1.5 20.25\n-0.5 3\n2.25 4.125\n7 1.5\n"
    assert read(features, labels="kind\ncat\ndog\ncat\ndog\n").y.tolist() == Y
    with pytest.raises(UserError, match="4 rows, but label_file has 3"):
        read(features, labels="0\n1\n0\n")


def test_damaged_files_are_read_or_refused_but_never_crash(read):
    rng, refusals = random.Random(0), 0
    texts = [text for text in SAME_DATA.values() if isinstance(text, str)]
    for _ in range(1500):
        text = list(rng.choice(texts))
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(text))
            text[at : at + rng.choice([0, 1, 12])] = [rng.choice('\n\n,; \t":#.-e1x²')]
        try:
            data = read("".join(text))
        except UserError:
            refusals += 1
        else:
            assert np.isfinite(data.X).all() and set(data.y) == {-1, 1}
    assert 0 < refusals < 1500


@pytest.mark.parametrize(
    ("name", "shape", "positives"),
    [
        ("course/ex6data2.mat", (863, 2), 480),
        ("formats/heart_scale", (270, 13), 120),
        ("formats/iris3v12.mat", (120, 2), 83),
        ("formats/banknote_authentication.csv", (1372, 4), 610),
        ("formats/ionosphere.csv", (351, 34), 225),
        ("formats/sonar.csv", (208, 60), 97),
        ("formats/synth.tr", (250, 2), 125),
        ("formats/banana.csv", (5300, 2), 2376),
    ],
)
def test_real_files(name, shape, positives):
    path = real_data(name)
    data = load(path.parent, DataSet(file=path.name))
    assert (data.X.shape, (data.y == 1).sum()) == (shape, positives)


def test_real_labels_in_a_second_octave_file():
    spec = DataSet(file="hart_tr.dat", label_file="hart_trlabels.dat")
    data = load(real_data("formats"), spec)
    assert (data.X.shape, (data.y == 1).sum()) == ((1000, 2), 543)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("array.mat", "no two-class data set"),
        ("testmulti_4.2c_SOL2.mat", "no two-class data set"),
        ("oilFlow3Class.mat", "3 classes"),
        ("svmlight_classification.txt", "make 4"),
        ("breast-cancer-wisconsin.data", "row 24, column 7.*16 values"),
        ("hart_tr.dat", "--label-file"),
        ("hart_trlabels.dat", "no features"),
    ],
)
def test_real_files_that_are_no_two_class_set(name, cause):
    if name == "array.mat":
        pytest.importorskip("h5py")
    with pytest.raises(UserError, match=cause):
        load(real_data("formats"), DataSet(file=name))
