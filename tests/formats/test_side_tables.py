"""Clusters, gold senses, pairs and machine scores for a loaded data set."""

import pytest
from formats.format_helpers import write

from wuglab.data import Dataset, Word
from wuglab.errors import InputError
from wuglab.formats import load, read_clusters, read_instances, read_pairs, with_gold, with_machine_scores

DATA = Dataset([Word.from_uses(["a", "b", "c"], "bank"), Word.from_uses(["a", "x", "y"], "plane_nn")])
BANK = DATA.select(["bank"])
HEADER = ["lemma", "identifier1", "identifier2"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["c", "1.0"], ["a", "0"]], [0, -1, 1]),
        ([["a", "sense9"], ["b", "sense1"], ["c", "sense1"]], [1, 0, 0]),
        ([["a", "99999999999999999999"], ["b", "-1"], ["c", "None"]], [0, -1, -1]),
    ],
)
def test_cluster_labels(tmp_path, rows, expected):
    files = {
        "clusters/opt/bank.csv": [["identifier", "cluster"], *rows],
        "clusters/other/bank.csv": "not read",
    }
    for folder in ("", "clusters", "clusters/opt", "clusters/opt/bank.csv"):
        assert read_clusters(write(tmp_path, files) / folder, BANK)["bank"].tolist() == expected


@pytest.mark.parametrize(
    ("rows", "dataset", "cause"),
    [
        ([["z", "0"]], BANK, "line 2: unknown identifier 'z'"),
        ([["a", "0"], ["a", "1"]], BANK, "line 3: 'a' is in two clusters"),
        ([["a", "0"]], DATA, "no clusters for 'plane_nn'"),
    ],
)
def test_bad_clusters(tmp_path, rows, dataset, cause):
    with pytest.raises(InputError, match=cause):
        read_clusters(write(tmp_path, {"bank.tsv": [["identifier", "cluster"], *rows]}), dataset)


def test_published_clusters_mark_the_noise_uses(shared):
    dataset = load(shared / "data/nordiachange")
    for name, labels in read_clusters(shared / "data/nordiachange", dataset).items():
        assert ((labels == -1) == dataset[name].graph.noise).all()


@pytest.mark.parametrize(
    "files",
    [
        {"pairs.csv": [HEADER, ["bank", "a", "b"], ["plane_nn", "x", "a"], ["bank", "b", "a"]]},
        {
            "bank_instances.csv": [HEADER, ["a", "b", "bank"]],
            "plane_nn_instances.csv": [HEADER, ["x", "a", "plane"]],
        },
        {"bank.tsv": [HEADER[1:], ["a", "b"]], "plane_nn.tsv": [HEADER[1:], ["x", "a"]]},
        {
            "bank/instances.tsv": [["instanceID", "dataIDs"], ["1", "a,b"]],
            "plane_nn/instances.tsv": [["instanceID", "dataIDs"], ["1", "x,a"]],
        },
    ],
)
def test_pairs_in_every_layout(tmp_path, files):
    assert read_pairs(write(tmp_path, files), DATA) == {"bank": [("a", "b")], "plane_nn": [("x", "a")]}
    assert read_pairs(tmp_path, BANK) == {"bank": [("a", "b")]}


def test_a_download_may_have_no_instances(tmp_path):
    old = [HEADER, ["bank", "a", "b"]]
    write(
        tmp_path,
        {"bank_uses.csv": [["identifier"], ["a"]], "bank_instances.csv": "", "out/bank_instances.csv": old},
    )
    assert read_instances(tmp_path, DATA) == read_instances(tmp_path / "bank_uses.csv", DATA) == {}
    with pytest.raises(InputError, match="no pairs"):
        read_pairs(tmp_path / "bank_instances.csv", DATA)
    assert read_instances(write(tmp_path, {"bank_instances.csv": old}), DATA) == {"bank": [("a", "b")]}


def test_pairs_without_a_lemma_go_by_identifier(tmp_path):
    write(tmp_path, {"instances.tsv": [["instanceID", "dataIDs"], ["1", "a,b"], ["2", "x,y"]]})
    assert read_pairs(tmp_path, DATA) == {"bank": [("a", "b")], "plane_nn": [("x", "y")]}
    assert read_pairs(tmp_path, BANK) == {"bank": [("a", "b")]}


def test_machine_scores(tmp_path):
    rows = [["identifier1", "identifier2", "score"], ["a", "c", "-0,25"], ["y", "a", "1e-1"]]
    scored = with_machine_scores(DATA, write(tmp_path, {"s.tsv": rows}) / "s.tsv")
    found = [word.machine_scores for word in scored.values()]
    assert [(*one.first, *one.second, *one.score) for one in found] == [(0, 2, -0.25), (2, 0, 0.1)]
    for row, cause in ((["a", "b", "high"], "no number"), (["b", "x", "1"], "unknown identifier 'x'")):
        with pytest.raises(InputError, match=f"line 4: .*{cause}"):
            with_machine_scores(DATA, write(tmp_path, {"s.tsv": [*rows, row]}) / "s.tsv")


def test_gold_table(tmp_path):
    rows = [["lemma", "identifier", "sense"], ["bank", "a", "shore"], ["other", "q", "1"]]
    file = write(tmp_path, {"g.tsv": rows}) / "g.tsv"
    assert [word.gold for word in with_gold(DATA, file).values()] == [{"a": "shore"}, {}]
    with pytest.raises(InputError, match="no sense"):
        with_gold(DATA.select(["plane_nn"]), file)
