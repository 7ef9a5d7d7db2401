"""The field's layouts and their quirks."""

import subprocess
import sys
import unicodedata
import zipfile

import pytest
from formats.format_helpers import (
    EXAMPLE,
    EXPECTED,
    JUDGMENTS,
    USES,
    changed,
    content,
    contents,
    plain,
    quoted,
    snapshot,
    write,
)

from wuglab.data import Scale
from wuglab.errors import InputError
from wuglab.formats import load, save, validate

PHITAG = {
    "uses.tsv": quoted(
        [
            ["lemma", "group", "dataID", "context", "indices_target_token", "indices_target_sentence"],
            *USES[1:],
        ]
    ),
    "instances.tsv": [
        ["instanceID", "dataIDs", "label_set", "non_label"],
        *([f"i{n}", ",".join(row[:2]), "1,2,3,4", "?"] for n, row in enumerate(JUDGMENTS[1:])),
    ],
    "judgements.tsv": [
        ["instanceID", "label", "comment", "annotator"],
        ["i0", "4.0", " ", "anna"],
        ["NA,c 3", "2.5", " ", "björn"],
        ["i2", "?", " ", "anna"],
    ],
}
WORD = {"uses.csv": USES, "judgments.tsv": JUDGMENTS}


def under(prefix, files):
    return {prefix + name: rows for name, rows in files.items()}


LAYOUTS = {
    "release": under("data/bank/", WORD) | {"guidelines/judgments.csv": JUDGMENTS[:2], "annotators.csv": "x"},
    "wrapped release": under("v1/data/bank/", WORD) | {"__MACOSX/v1/data/bank/._uses.csv": b"\xff"},
    "word folders": under("bank/", WORD),
    "durel download": {"bank/uses.csv": USES, "bank/annotations.csv": JUDGMENTS, "bank/instances.csv": ""},
    "durel flat": under("bank_", WORD) | {"bank_instances.csv": ""},
    "flat with an older copy": under("bank_", WORD)
    | under("converted/data/bank/", {**WORD, "judgments.tsv": JUDGMENTS[:2]}),
    "phitag": under("bank/", PHITAG),
    "phitag in both forms": under("data/bank/", PHITAG) | under("data/", PHITAG),
    "phitag joined": under("data/", PHITAG),
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_word(tmp_path, layout, zipped):
    path = write(tmp_path / "study", LAYOUTS[layout])
    if zipped:
        with zipfile.ZipFile(tmp_path / "study.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, saved in snapshot(path).items():
                archive.writestr(name, saved)
        path = tmp_path / "study.zip"
    assert contents(load(path)) == {"bank": EXPECTED}
    assert validate(path).ok


def test_parts_of_a_release():
    whole = load(EXAMPLE)
    for path, words in ((EXAMPLE / "data", None), (EXAMPLE / "data/cell", None), (EXAMPLE, ["cell"])):
        part = load(path, words)["cell"]
        assert (content(part), part.gold) == (content(whole["cell"]), whole["cell"].gold)
    assert content(load(EXAMPLE / "data/cell/judgments.tsv")["cell"])[1] == content(whole["cell"])[1]
    assert content(load(EXAMPLE / "data/cell/uses.tsv")["cell"]) == (content(whole["cell"])[0], [])
    with pytest.raises(InputError, match="choose from bank, cell"):
        load(EXAMPLE, ["sell"])


def test_phitag_judgments_alone_find_their_instances(tmp_path):
    assert contents(load(write(tmp_path, PHITAG) / "judgements.tsv")) == {"bank": EXPECTED}
    (tmp_path / "instances.tsv").unlink()
    with pytest.raises(InputError, match=r"instances\.tsv"):
        load(tmp_path)


def test_names_come_from_folders_and_prefixes(tmp_path):
    name = unicodedata.normalize("NFD", "über_nn")
    chinese = [["target", *USES[0][1:]], *USES[1:]]
    assert list(load(write(tmp_path / "a", under(f"data/{name}/", WORD)))) == ["über_nn"]
    flat = load(write(tmp_path / "b", {f"{name}_uses.csv": chinese}))
    assert flat["über_nn"].uses[0].extra["lemma"] == "bank"


def test_zip_names_that_are_unmarked_utf8(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("mXXl/uses.csv", plain(USES))
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"mXXl", "mål".encode()))
    assert list(load(tmp_path / "a.zip")) == ["mål"]


@pytest.mark.parametrize("with_uses", [False, True])
def test_joint_tables_split_by_lemma_even_with_shared_identifiers(tmp_path, with_uses):
    def both(rows):
        return rows + [[cell if cell != "bank" else "shore" for cell in row] for row in rows[1:]]

    files = {"judgments.csv": both(JUDGMENTS)} | ({"uses.csv": both(USES)} if with_uses else {})
    dataset = load(write(tmp_path / "data" / "bank", files))
    assert {name: content(word)[1] for name, word in dataset.items()} == dict.fromkeys(
        ("bank", "shore"), EXPECTED[1]
    )
    assert list(load(tmp_path, ["shore"])) == ["shore"]


def test_a_word_folder_may_hold_several_spellings(tmp_path):
    write(tmp_path / "bank", {**WORD, "uses.csv": changed(USES, 2, "lemma", "Banck")})
    assert contents(load(tmp_path / "bank")) == {"bank": EXPECTED}


def test_system_identifiers_are_chosen_for_the_whole_table(tmp_path):
    uses = [["identifier", "identifier_system"], ["1", "2"], ["2", "3"], ["x", "1"]]
    judgments = [JUDGMENTS[0][:4], ["1", "2", "a", "4"], ["2", "3", "a", "1"]]
    word = load(write(tmp_path, {"w_uses.csv": uses, "w_judgments.csv": judgments}))["w"]
    assert content(word)[1] == [("1", "x", "a", 4), ("1", "2", "a", 1)]


def test_invisible_differences_do_not_make_new_uses_or_annotators(tmp_path):
    rows = changed(changed(JUDGMENTS, 1, "identifier1", " 007 "), 3, "annotator", "anna ")
    rows = changed(changed(rows, 2, "annotator", unicodedata.normalize("NFD", "björn")), 3, "judgment", "-")
    write(tmp_path / "bank", {**WORD, "judgments.tsv": rows})
    for path in (tmp_path, tmp_path / "bank/judgments.tsv"):
        assert content(load(path)["bank"])[1] == EXPECTED[1]


def test_rounds_comments_and_repeats_are_kept_and_self_pairs_dropped(tmp_path):
    rows = [["identifier1", "identifier2", "annotator", "judgment", "comment", "round", "timestamp"]]
    rows += [["a", "b", "x", "4", "comment", "2.0", "noon"], ["a", "a", "x", "4", "", "1", ""]]
    rows += [["b", "a", "x", "3", "why", "", "dusk"]]
    dataset = load(write(tmp_path, {"w.csv": rows}) / "w.csv")
    judgments = dataset["w"].judgments
    assert judgments.round.tolist() == [2, -1]
    assert judgments.extra == {"comment": ["", "why"], "timestamp": ["noon", "dusk"]}
    assert dataset["w"].graph.weight.tolist() == [3.5]
    assert "line 3: warning: a use is paired with itself" in dataset.notes[0]


def test_usage_sense_graph(tmp_path):
    senses = [["identifier_sense", "description_sense"], ["s1", "money"], ["s2", "shore"]]
    rows = [JUDGMENTS[0][:4], ["007", "s1", "anna", "4"], ["NA", "s2", "anna", "3"]]
    word = load(write(tmp_path / "bank", {"uses.csv": USES, "senses.csv": senses, "judgments.csv": rows}))[
        "bank"
    ]
    assert {use.identifier: use.context for use in word.uses if use.is_sense} == {
        "s1": "money",
        "s2": "shore",
    }
    assert [mask.sum() for mask in word.groupings.values()] == [2, 1]
    for layout in ("release", "phitag"):
        save(word, tmp_path / layout, layout)
        again = load(tmp_path / layout)["bank"]
        assert content(again) == content(word)
        assert [use.is_sense for use in again.uses] == [use.is_sense for use in word.uses]


def test_phitag_best_sense_labels_where_zero_is_a_label(tmp_path):
    files = {
        "uses.tsv": [["dataID", "lemma"], ["u1", "Tor"], ["u2", "Bank"]],
        "senses.tsv": [["senseID", "definition", "lemma"], ["s1", "gate", "Tor"], ["s1", "bench", "Bank"]],
        "instances.tsv": [PHITAG["instances.tsv"][0], ["1", "s1,u1", "0,1", "-"], ["2", "u2,s1", "0,1", "-"]],
        "judgments.tsv": [["instanceID", "label", "annotator"], ["s1,u1", "0", "a"], ["u2,s1", "-", "a"]],
    }
    dataset = load(write(tmp_path, files))
    assert dataset["Tor"].scale == Scale(0, 1, 0.5, None)
    assert content(dataset["Tor"])[1] == [("s1", "u1", "a", 0)]
    assert content(dataset["Bank"])[1] == [("s1", "u2", "a", None)]
    assert [word.uses[0].context for word in dataset.values()] == ["bench", "gate"]


def test_gold_labels_by_majority_add_no_nodes(tmp_path):
    labels = {"007": "s1 s1 s2", "NA": "s1 s2 None", "c 3": "None None s2"}
    rows = [[use, sense, who] for use, senses in labels.items() for who, sense in zip("abc", senses.split())]
    files = {
        "senses.csv": [["identifier_sense"], ["s1"], ["s2"]],
        "judgments_senses.csv": [["identifier", "identifier_sense", "annotator"], *rows],
    }
    word = load(write(tmp_path / "bank", WORD | files))["bank"]
    assert (word.gold, content(word)) == ({"007": "s1"}, EXPECTED)


def test_gold_labels_from_derived_clusters(tmp_path):
    derived = [["identifier", "cluster"], ["007", "sense1"], ["NA", "-1"]]
    write(tmp_path, under("data/bank/", WORD) | {"clusters/maj_2/bank.csv": derived})
    assert load(tmp_path)["bank"].gold == {"007": "sense1"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"README.txt": "nothing"}, "no uses or judgments"),
        (under("one/data/bank/", WORD) | under("two/data/tree/", WORD), "several data sets"),
        (WORD | {"judgments.csv": JUDGMENTS}, "keep one"),
        ({"uses.csv": USES, "round1_judgments.csv": JUDGMENTS}, "cannot tell whether it goes with"),
        (WORD | {"uses.csv": changed(USES, 2, "grouping", "1.0")}, "line 3: the groupings '1.0' and '1'"),
    ],
)
def test_ambiguous_folders_are_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        load(write(tmp_path, files))


def test_judgments_that_are_not_read_are_pointed_out(tmp_path):
    (note,) = load(write(tmp_path, WORD | {"judgments (1).csv": JUDGMENTS})).notes
    assert "judgments (1).csv: warning: is not read" in note


@pytest.mark.parametrize(
    "name",
    ["dwug_en", "dwug-2021", "nordiachange", "layouts/durel-flat", "layouts/phitag", "layouts/scripts"],
)
def test_real_data_loads_row_for_row(shared, name):
    folder = shared / "data" / name
    dataset = load(folder)
    for kind in ("uses", "judgments"):
        rows = sum(len(file.read_bytes().splitlines()) - 1 for file in folder.rglob(f"*{kind}.?sv"))
        assert sum(len(getattr(word, kind)) for word in dataset.values()) == rows
    stored = {cell for file in folder.rglob("*uses.?sv") for cell in file.read_bytes().decode().split("\t")}
    uses = [use for word in dataset.values() for use in word.uses]
    if "phitag" in name:  # the one layout with quoting
        assert {use.context[slice(*use.target)].lower() for use in uses} == {"bag", "bags", "tree", "trees"}
    else:
        assert {use.context for use in uses} <= stored | {""}


def test_loading_imports_nothing_heavy():
    code = f"import sys, wuglab; wuglab.load({str(EXAMPLE)!r}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "numba", "networkx", "openpyxl", "scipy"} & set(modules.split())


def test_the_example_is_what_its_script_simulates(tmp_path):
    subprocess.run([sys.executable, EXAMPLE.parent / "simulate_judgments.py", tmp_path], check=True)
    simulated = snapshot(tmp_path)
    assert len(simulated) == 4
    assert simulated.items() <= snapshot(EXAMPLE).items()
    for word in load(EXAMPLE).values():
        assert set(word.gold) == set(word.ids)
        assert {use.context[slice(*use.target)].lower() for use in word.uses} <= {
            word.name,
            f"{word.name}s",
            "mice",
        }
