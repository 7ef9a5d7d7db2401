"""Tables of other shapes and names, and files that must not be misread or passed over."""

import zipfile
from datetime import time, timedelta

import numpy as np
import openpyxl
import pytest
from formats.format_helpers import EXPECTED, JUDGMENTS, USES, changed, content, plain, quoted, write
from hypothesis import given
from hypothesis import strategies as st

import wuglab
from wuglab import InputError, load, validate
from wuglab.cli import main

PAIR = ["identifier1", "identifier2"]
WORD = {"uses.csv": USES, "judgments.csv": JUDGMENTS}


def under(prefix, files):
    return {prefix + name: rows for name, rows in files.items()}


def one_table(folder, rows, **options):
    (word,) = load(write(folder, {"table.csv": quoted(rows, ",")}), **options).values()
    return word


def answers(word):
    return sorted(content(word)[1], key=str)


@pytest.mark.parametrize(
    ("case", "words", "uses", "judgments", "gold", "note"),
    [
        ("comedi-labels", 1, 4, 12, 0, "names no annotators"),
        ("judgement-singular", 1, 3, 3, 0, ""),
        ("tutorial-wins", 2, 8, 12, 0, "tutorial"),
        ("sense-release", 2, 8, 0, 8, "derived"),
        ("stray-table", 1, 4, 6, 0, "raw_annotations.tsv"),
        ("nan-judgment", 1, 4, 6, 0, "line 8"),
        ("cosine-judgments", 1, 4, 0, 0, "model's scores"),
        ("wide-annotators", 1, 4, 12, 0, ""),
        ("pairs-with-texts", 1, 4, 6, 0, "names no annotators"),
        ("usage-id", 1, 4, 0, 4, ""),
        ("durel-rounds", 2, 65, 108, 0, ""),
        ("durel-rounds/round2.zip", 2, 65, 54, 0, "one round only"),
        ("phitag-download", 2, 65, 54, 0, "one round only"),
        ("phitag-download/results.csv", 2, 65, 54, 0, ""),
    ],
)
def test_shared_cases(shared, case, words, uses, judgments, gold, note):
    data = load(shared / "cases" / case)
    counts = [
        sum(len(getattr(word, part)) for word in data.values()) for part in ("uses", "judgments", "gold")
    ]
    assert [len(data), *counts] == [words, uses, judgments, gold]
    assert note in "".join(data.notes) and bool(note) == bool(data.notes)
    for word in data.values():
        if len(word.uses) == 4 and len(word.judgments):
            assert wuglab.cluster(word, "correlation").assignment.tolist() in ([0, 0, 1, 1], [1, 1, 0, 0])


def test_shared_cases_that_need_an_option(shared):
    with pytest.raises(InputError, match="--scale 0-3"):
        load(shared / "cases/scale-from-zero")
    with pytest.raises(InputError, match="--columns identifier1=NAME,identifier2=NAME,judgment=NAME"):
        load(shared / "cases/crowd-columns")
    columns = "identifier1=id_a,identifier2=id_b,judgment=sim_score,grouping1=time_a,grouping2=time_b"
    word = load(shared / "cases/crowd-columns", columns=columns)["glim"]
    assert (len(word.judgments), list(word.groupings)) == (18, ["1", "2"])
    (word,) = load(shared / "cases/cosine-judgments", scale="0-1").values()
    assert len(word.machine_scores.score) == 6


@given(
    st.lists(st.lists(st.sampled_from([1, 2, 3, 4, None]), min_size=3, max_size=3), min_size=1, max_size=5),
    st.sampled_from(["long", "wide", "named", "[{}]", "\n", "; "]),
)
def test_every_shape_gives_the_same_weights(tmp_path_factory, panel, shape):
    panel[0][0] = 4
    pairs = [(["u", f"v{number}"], cells) for number, cells in enumerate(panel)]
    options = {}
    if shape == "long":
        rows = [[*PAIR, "judgment"], *([*pair, value] for pair, cells in pairs for value in cells)]
    elif shape in ("wide", "named"):
        people = ["Rater 1", "Rater 2", "Rater 3"] if shape == "wide" else ["Ida", "Jo", "Kim"]
        options = {"columns": "judgment=Ida+Jo+Kim"} if shape == "named" else {}
        rows = [[*PAIR, "mean", *people], *([*pair, 2.22, *cells] for pair, cells in pairs)]
    else:
        lists = [[str(value or "nan") for value in cells] for _, cells in pairs]
        cells = [shape.format(", ".join(cell)) if "[" in shape else shape.join(cell) for cell in lists]
        rows = [[*PAIR, "judgment"], *([*pair, cell] for (pair, _), cell in zip(pairs, cells))]
    word = one_table(tmp_path_factory.mktemp("shape"), rows, **options)
    given_values = [values for cells in panel if (values := list(filter(None, cells)))]
    assert len(word.judgments) == sum(map(len, given_values))
    assert word.graph.weight.tolist() == [np.median(values) for values in given_values]
    assert word.with_weights("mean").graph.weight.tolist() == pytest.approx(list(map(np.mean, given_values)))


def test_a_shared_task_s_lists_come_before_its_median(tmp_path):
    labels = [[*PAIR, "label", "judgments"], ["007", "NA", "3.5", "[np.float64(4.0), np.float64(3.0)]"]]
    word = load(write(tmp_path, {"uses.tsv": USES, "labels.tsv": labels}))["bank"]
    assert answers(word) == [("007", "NA", "slot1", 4), ("007", "NA", "slot2", 3)]


def test_workers_listed_like_their_answers(tmp_path):
    rows = [[*PAIR, "who", "judgment"], ["a", "b", "w7\nw9", "4\n2"]]
    word = one_table(tmp_path, rows, columns={"annotator": "who"})
    assert answers(word) == [("a", "b", "w7", 4), ("a", "b", "w9", 2)]


def test_pairs_that_carry_their_uses(tmp_path):
    header = [*PAIR, "context1", "context2", "period_1", "period_2", "indexes_target_token1", "judgment"]
    rows = [
        header,
        ["a", "b", "A bank", "Banks", "old", "new", "2:6", 4],
        ["c", "a", "Hm", "A bank", "new", "old", "", 1],
    ]
    word = one_table(tmp_path, rows)
    assert [use[:4] for use in content(word)[0]] == [
        ("a", "old", "A bank", (2, 6)),
        ("b", "new", "Banks", None),
        ("c", "new", "Hm", None),
    ]
    assert not word.judgments.extra
    with pytest.raises(InputError, match="line 3: use 'a' has another context in line 2"):
        one_table(tmp_path, changed(rows, 2, "context2", "A tree"))
    with pytest.raises(InputError, match="differ only in spelling"):
        one_table(tmp_path, [[*row, lemma] for row, lemma in zip(rows, ("lemma", "bank", "Bank"))])


def test_texts_stand_in_for_identifiers(tmp_path):
    rows = [
        ["word", "s1", "s2", "annotator1", "annotator2"],
        ["bank", "One", "Two", 4, ""],
        ["bank", "Two", "Three", 1, 2],
    ]
    word = one_table(tmp_path, rows, columns="context1=s1,context2=s2")
    assert (word.name, len(word.judgments)) == ("bank", 3)
    assert sorted(use.context for use in word.uses) == ["One", "Three", "Two"]


def test_one_table_of_uses_with_their_senses(tmp_path):
    rows = [["usage_id", "word", "sense_id", "example", "indices_target_token", "period"]]
    rows += [["1", "kuu", "s1", "kuu ja kuu", "0:3;7:10", "new"], ["2", "kuu", "", "", "", "old"]]
    data = load(write(tmp_path, {"task.dev.fi.tsv": rows}))
    word = data["kuu"]
    assert (word.gold, word.uses[0].target, list(word.groupings)) == ({"1": "s1"}, (0, 3), ["old", "new"])
    assert not data.notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "annotator=wrker"}, "unknown column 'wrker'"),
        ({"columns": "rater=annotator"}, "unknown column 'rater'"),
        ({"columns": "annotator"}, "like identifier1=id_a"),
        ({"encoding": "klingon"}, "unknown encoding"),
        ({"encoding": "zip"}, "unknown encoding"),
        ({"exclude_annotators": ["ana"]}, "choose from anna, björn"),
        ({"weights": "mode"}, "choose from median, mean"),
    ],
)
def test_a_slip_in_an_option_is_not_ignored(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        load(write(tmp_path, WORD), **options)


def test_a_given_column_displaces_the_usual_one(tmp_path):
    rows = [[*PAIR, "annotator", "judgment", "second"], ["a", "b", "x", 1, 4]]
    assert answers(one_table(tmp_path, rows, columns="judgment=second")) == [("a", "b", "x", 4)]


def test_encoding_and_excluded_annotators_through_a_command(tmp_path):
    rows = changed(JUDGMENTS, 1, "judgment", "nonsense")
    write(tmp_path, {"bank_judgments.csv": plain(rows).encode("cp1252")})
    arguments = ["convert", str(tmp_path / "bank_judgments.csv"), "--out", str(tmp_path / "out")]
    with pytest.raises(SystemExit, match="--encoding cp1252"):
        main(arguments)
    main([*arguments, "--encoding", "cp1252", "--exclude-annotators", "anna"])
    assert answers(load(tmp_path / "out")["bank"]) == [EXPECTED[1][1]]


@pytest.mark.parametrize("skipped", ["", " ", "NaN", "NA", "#N/A", "None"])
def test_a_skipped_answer_does_not_sink_a_file(tmp_path, skipped):
    data = load(
        write(tmp_path / "bank", WORD | {"judgments.csv": changed(JUDGMENTS, 2, "judgment", skipped)})
    )
    assert content(data["bank"])[1] == EXPECTED[1][::2]
    assert "line 3: warning: the judgment is missing" in data.notes[0]


def judged(values, annotator="x"):
    return [
        [*PAIR, "annotator", "judgment"],
        *(["u", f"v{row:03}", annotator, value] for row, value in enumerate(values)),
    ]


@pytest.mark.parametrize(
    ("values", "severity", "advice"),
    [
        ([0, 1] * 10, "error", "--scale 0-1"),
        ([0, 1, 2, 3] * 5, "error", "--scale 0-3"),
        ([0, 0, 1, 2, 3, 4] * 5, "warning", "--scale 0-4"),
        ([1, 2, 3] * 40, "warning", "--scale 1-3"),
        ([1, 3, 7], "error", "--scale 1-7"),
        ([12, 80, 97], "error", "--scale 0-100"),
        (["−2", 0, 2], "error", "--scale=-2-2"),
    ],
)
def test_a_scale_that_looks_wrong_is_named(tmp_path, values, severity, advice):
    write(tmp_path, {"judgments.csv": quoted(judged(values))})
    problem = validate(tmp_path).problems[0]
    assert problem.severity == severity and advice in problem.message
    assert not validate(tmp_path, scale=advice[8:].replace("-2-", "−2–")).problems


def test_a_slider_keeps_its_scale(tmp_path):
    word = one_table(tmp_path / "in", judged([0, 73.4, 100]), scale="0-100")
    wuglab.save(word, tmp_path / "out")
    (again,) = load(tmp_path / "out").values()
    assert (again.scale.threshold, again.judgments.value.tolist()) == (50, [0, 73.5, 100])


def test_a_model_among_the_annotators(tmp_path):
    rows = judged([4, 1]) + judged([0.91, "−0.2", 1.0], "encoder")[1:]
    word = one_table(tmp_path / "in", rows)
    wuglab.save(word, tmp_path / "out")
    for found in (word, *load(tmp_path / "out").values()):
        assert (found.judgments.annotators, found.machine_scores.score.tolist()) == (("x",), [0.91, -0.2, 1])
    rows += judged([17.3, 2.1], "other")[1:]
    with pytest.raises(InputError, match=r"several models.*--exclude-annotators"):
        one_table(tmp_path / "in", rows)
    assert one_table(tmp_path / "in", rows, exclude_annotators="encoder").machine_scores.score[0] == 17.3
    with pytest.raises(InputError, match=r"'2\.7' is not on the scale"):
        one_table(tmp_path / "in", judged([4, 2.7, 1, 3.3, 1]))


@pytest.mark.parametrize(
    ("length", "target", "sentence", "expected"),
    [
        (98, "4:8", "01:38:00", ((4, 8), None)),
        (98, "4:8", "1:38", ((4, 8), None)),
        (98, "04:08", "1:38:00 AM", ((4, 8), None)),
        (98, "71:14:00", "01:38:00", ((70, 74), (0, 98))),
        (40, "4:08:00", "00:40:00", ((4, 8), (0, 40))),
        (98, time(4, 8), time(1, 38), ((4, 8), None)),
        (98, timedelta(hours=70, minutes=74), time(1, 38), ((70, 74), (0, 98))),
        (200, "4:8", "1:38", ((4, 8), (1, 38))),
    ],
)
def test_a_span_that_became_a_time_is_restored_or_left_out(tmp_path, length, target, sentence, expected):
    book = openpyxl.Workbook()
    book.active.append(USES[0])
    book.active.append(["bank", "1", "a", "x" * length, target, sentence])
    book.save(tmp_path / "uses.xlsx")
    data = load(tmp_path / "uses.xlsx")
    assert content(data["bank"])[0][0][3:] == expected
    assert ("took it for a time" in "".join(data.notes)) == (None in expected)


@pytest.mark.parametrize("name", ["ratings.csv", "extra/more.tsv", "labels.xlsx", "broken.zip"])
def test_a_table_that_could_hold_judgments_is_never_passed_over(tmp_path, name):
    for number, files in enumerate((WORD, {"uses.csv": USES})):
        folder = write(tmp_path / str(number), files | {name: [["left", "right", "value"], ["a", "b", "4"]]})
        assert name in "".join(load(folder).notes).replace("\\", "/")


def test_results_and_readmes_beside_the_data_are_no_cause_for_a_warning(tmp_path):
    others = {
        "README.txt": "Uses, judgments, and more.",
        "annotators.csv": [["user", "annotator"], ["a", "b"]],
    }
    others |= {"stats/opt/stats.csv": [["lemma", "loss", "nodes"], ["bank", "0", "3"]]}
    assert not load(write(tmp_path, under("data/bank/", WORD) | others)).notes


def test_the_layout_that_holds_more_is_never_passed_over(tmp_path):
    small = WORD | {"judgments.csv": JUDGMENTS[:2]}
    write(tmp_path, under("pilot/", small) | under("main/2024/bank/", WORD))
    with pytest.raises(InputError, match=r"1 lines of judgments with .*pilot.* and 3 with .*main"):
        load(tmp_path)
    (tmp_path / "pilot").rename(tmp_path / "Tutorial")
    assert content(load(tmp_path)["bank"]) == EXPECTED


def test_a_zip_in_a_folder_is_read_unless_it_is_a_copy(tmp_path):
    with zipfile.ZipFile(tmp_path / "release.zip", "w") as archive:
        for name, rows in under("data/bank/", WORD).items():
            archive.writestr(name, plain(rows))
    assert content(load(tmp_path)["bank"]) == EXPECTED
    data = load(write(tmp_path, under("release/data/bank/", WORD)))
    assert content(data["bank"]) == EXPECTED and "release.zip" in data.notes[0]


def test_labels_derived_from_senses_are_not_judgments(tmp_path):
    senses = [["identifier", "identifier_sense", "annotator"], ["007", "s1", "a"]]
    files = {"uses.csv": USES, "judgments_senses.csv": senses, "maj_2/judgments.csv": JUDGMENTS}
    word = load(write(tmp_path, under("data/bank/", files)))["bank"]
    assert (word.gold, len(word.judgments)) == ({"007": "s1"}, 0)


def test_a_column_that_counts_judgments_is_no_judgment(tmp_path):
    rows = [[*PAIR, "judgment", "judgments"], ["a", "b", 4, 2]]
    assert answers(one_table(tmp_path, rows)) == [("a", "b", "slot1", 4)]
    rows = [[*PAIR, "median", "judgments"], ["a", "b", 3, "[2, 4]"]]
    assert answers(one_table(tmp_path, rows, columns="judgment=median")) == [("a", "b", "slot1", 3)]


def test_tables_named_one_by_one_make_one_data_set(tmp_path):
    header, *rows = (row[:4] for row in JUDGMENTS)
    files = {"texts.csv": USES, "monday.csv": [header, *rows[:2]], "tuesday.csv": [header, *rows[1:]]}
    data = load([write(tmp_path, files) / name for name in files])
    assert list(data) == ["bank"] and content(data["bank"]) == EXPECTED and "count once" in data.notes[0]
    write(tmp_path, {"bank/uses.csv": USES})
    assert "add its lemma" in load([tmp_path / "bank", tmp_path / "monday.csv"]).notes[0]
    write(tmp_path, {name: [[*PAIR, "judgment"], ["a", "b", "4"]] for name in ("x/judgments.csv", "x.csv")})
    with pytest.raises(InputError, match="must name annotators"):
        load([tmp_path / "x", tmp_path / "x.csv"])


def test_a_download_keeps_the_words_that_have_no_annotations_yet(tmp_path):
    files = {
        "bank/uses.csv": USES,
        "bank/annotations.csv": JUDGMENTS,
        "tree/uses.csv": [["identifier"], ["t"]],
    }
    assert list(load(write(tmp_path, files))) == ["bank", "tree"]
