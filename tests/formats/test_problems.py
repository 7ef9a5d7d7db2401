"""Bad input and input past a limit, through the commands."""

import zipfile

import pytest
from formats.format_helpers import EXAMPLE, JUDGMENTS, USES, changed, contents, plain, snapshot, write

from wuglab.cli import main
from wuglab.errors import InputError
from wuglab.formats import limits, load, validate


@pytest.mark.parametrize("command", [["convert"], ["analyze", "--method", "components"]])
def test_bad_input_gives_one_message_and_leaves_results_intact(tmp_path, command):
    out = tmp_path / "out"
    main([*command, str(EXAMPLE), "--words", "bank", "--out", str(out)])
    before = snapshot(out)
    cases = {
        "w_judgments.csv, line 1: missing column 'judgment'": [row[:3] for row in JUDGMENTS],
        "w_judgments.csv, line 3: judgment '5' is not on the scale 1-4": changed(
            JUDGMENTS, 2, "judgment", "5"
        ),
        "w_judgments.csv, line 4: unknown identifier '7'": changed(JUDGMENTS, 3, "identifier2", "7"),
        "found no uses or judgments": None,
    }
    for number, (message, rows) in enumerate(cases.items()):
        (data := tmp_path / str(number)).mkdir()
        write(data, {"w_uses.csv": USES, "w_judgments.csv": rows} if rows else {})
        with pytest.raises(SystemExit) as stopped:
            main([*command, str(data), "--out", str(out)])
        assert message in stopped.value.code and "\n" not in stopped.value.code
        assert snapshot(out) == before


def test_validate_lists_every_problem(tmp_path, capsys):
    judgments = changed(changed(JUDGMENTS, 1, "judgment", "five"), 1, "identifier1", "who")
    files = {
        "a/uses.csv": [*changed(USES, 1, "indexes_target_token", "5:99"), USES[2]],
        "a/judgments.csv": [*changed(judgments, 3, "annotator", ""), ["short"]],
        "a/instances.csv": [["lemma", "identifier1", "identifier2"], ["bank", "007", "nobody"]],
        "b/uses.csv": [row[:2] for row in USES],
        "b/judgments.csv": changed(JUDGMENTS, 2, "judgment", "2.7"),
    }
    found = validate(write(tmp_path, files))
    assert [
        (problem.file[len(str(tmp_path)) + 1 :], problem.line, problem.severity) for problem in found.problems
    ] == [
        ("a/instances.csv", 2, "error"),
        ("a/judgments.csv", 2, "error"),
        ("a/judgments.csv", 2, "error"),
        ("a/judgments.csv", 4, "error"),
        ("a/judgments.csv", 5, "error"),
        ("a/uses.csv", 2, "warning"),
        ("a/uses.csv", 5, "error"),
        ("b/judgments.csv", 3, "error"),
        ("b/uses.csv", 1, "error"),
    ]
    with pytest.raises(SystemExit, match="1"):
        main(["validate", str(tmp_path)])
    printed = capsys.readouterr().out
    assert all(str(problem) in printed for problem in found.problems) and "8 errors, 1 warning" in printed
    main(["validate", str(EXAMPLE)])
    assert "0 errors, 0 warnings" in capsys.readouterr().out


def test_validate_counts_what_it_does_not_list(tmp_path):
    rows = [JUDGMENTS[0], *[changed(JUDGMENTS, 1, "judgment", "9")[1]] * 1200]
    problems = validate(write(tmp_path, {"judgments.csv": rows})).problems
    assert len(problems) == 1001 and problems[-1].message.startswith("200 more errors")


def test_convert_refuses_to_replace_its_input(tmp_path):
    main(["convert", str(EXAMPLE), "--out", str(tmp_path)])
    with pytest.raises(SystemExit, match="choose another --out"):
        main(["convert", str(tmp_path), "--words", "bank", "--out", str(tmp_path)])
    assert contents(load(tmp_path)) == contents(load(EXAMPLE))


@pytest.mark.parametrize(
    "limit", [name for name in dir(limits) if name.isupper() and name != "WORKBOOK_BYTES"]
)
def test_each_limit_is_enforced(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="too large: the limit is 3 "):
        load(EXAMPLE)


def test_zips_are_measured_before_they_are_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("judgments.csv", plain(JUDGMENTS) + "\n" * 100_000)
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    monkeypatch.setattr(limits, "DATASET_BYTES", 50_000)
    with pytest.raises(InputError, match="unpacked tables"):
        load(tmp_path / "a.zip")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 50_000)
    with pytest.raises(InputError, match="unpacked bytes in a workbook"):
        load((tmp_path / "a.zip").rename(tmp_path / "a.xlsx"))


def test_bad_zips(tmp_path):
    with zipfile.ZipFile(tmp_path / "up.zip", "w") as archive:
        archive.writestr("../bank/uses.csv", plain(USES))
    with zipfile.ZipFile(tmp_path / "good.zip", "w") as archive:
        archive.writestr("bank/uses.csv", plain(USES))
    good = (tmp_path / "good.zip").read_bytes()
    write(tmp_path, {"cut.zip": good[:100], "flipped.zip": good.replace(b"holiday", b"holyday")})
    for name, cause in {"up.zip": "outside", "cut.zip": "damaged", "flipped.zip": "cannot be read"}.items():
        with pytest.raises(InputError, match=cause):
            load(tmp_path / name)
