"""Stand-ins for DURel and PhiTag, which enforce the tools' rules. They share no code with wuglab.

A round has `pairs`, and `answers` from a pair to (annotator, judgment), where 0 is "cannot decide".
"""

import csv
import itertools
import re
import zipfile

DUREL_USES = ["lemma", "pos", "date", "grouping", "identifier", "description", "context"]
DUREL_USES += ["indexes_target_token", "indexes_target_sentence"]
LONGEST = {"context": 5000, "description": 200, "lemma": 40, "pos": 20, "date": 20}
REWRITTEN = {"ſ": "s", "ꝛ": "r", "æ": "ae", "Æ": "Ae", "m\u0303": "mm"}
REWRITTEN |= {plain + "\u0364": umlaut for plain, umlaut in zip("aouAOU", "äöüÄÖÜ")}

CLOCK = itertools.count()


def unquoted_rows(path, header):
    first, *lines = path.read_bytes().decode().removesuffix("\n").split("\n")
    assert first.split("\t")[: len(header)] == header
    rows = [line.rstrip("\t").split("\t") for line in lines]
    assert rows and all(len(row) >= len(header) for row in rows)
    return [dict(zip(first.split("\t"), row)) for row in rows]


def span(text):
    assert re.fullmatch(r"\d+:\d+", text)
    return tuple(map(int, text.split(":")))


class DurelProject:
    """One upload. Uses and instances come together, and no word can be added to later."""

    def __init__(self, folder, number):
        self.uses, self.pairs, self.answers, self.times = {}, [], {}, {}
        uses_files, instances_files = (sorted(folder.glob(f"*_{kind}.csv")) for kind in ("uses", "instances"))
        for uses_file, instances_file in zip(uses_files, instances_files, strict=True):
            rows = unquoted_rows(uses_file, DUREL_USES)
            (lemma,) = {row["lemma"] for row in rows}
            assert lemma not in {use["lemma"] for use in self.uses.values()}
            for row in rows:
                self._add_use(row, 1000 * number + len(self.uses))
            for row in unquoted_rows(instances_file, ["lemma", "identifier1", "identifier2"]):
                pair = row["identifier1"], row["identifier2"]
                assert {row["lemma"], *(self.uses[end]["lemma"] for end in pair)} == {lemma}
                self.pairs.append(pair)

    def _add_use(self, row, system_number):
        for old, new in REWRITTEN.items():
            row["context"] = row["context"].replace(old, new)
        (start, end), (before, after) = (
            span(row["indexes_target_token"]),
            span(row["indexes_target_sentence"]),
        )
        assert before <= start <= end <= after <= len(row["context"].encode("utf-16-le")) // 2
        assert all(len(row[name]) <= most for name, most in LONGEST.items())
        assert row["identifier"] not in self.uses
        self.uses[row["identifier"]] = {name: row[name] for name in DUREL_USES} | {
            "identifier_system": system_number,
            "project": "round",
            "lang": "en",
            "user": "owner",
        }

    def marks(self):
        """What annotators see marked."""
        for use in self.uses.values():
            start, end = span(use["indexes_target_token"])
            yield use["context"].encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")

    def download(self, path):
        ends = ["identifier1_system", "identifier2_system"]
        path.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(path, "w") as archive:
            for lemma in {use["lemma"] for use in self.uses.values()}:
                uses = [use for use in self.uses.values() if use["lemma"] == lemma]
                header = [
                    "identifier1",
                    "identifier2",
                    "annotator",
                    "judgment",
                    "comment",
                    "lemma",
                    "timestamp",
                ]
                tables = {
                    "uses": [uses[0].keys(), *(use.values() for use in uses)],
                    "instances": [["lemma", "identifier1", "identifier2", "id", *ends]],
                    "annotations": [[*header, *ends], *self._annotations(lemma)],
                }
                for kind, rows in tables.items():
                    text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
                    archive.writestr(f"{lemma}_{kind}.csv", text)
        return path

    def _annotations(self, lemma):
        for pair, (annotator, value) in self.answers.items():
            if self.uses[pair[0]]["lemma"] == lemma:
                time = self.times.setdefault((pair, value), f"2025-01-01 10:00:00.{next(CLOCK):06}")
                numbers = (self.uses[end]["identifier_system"] for end in pair)
                yield *pair, annotator, float(value), '"open', lemma, time, *numbers


class PhitagProject:
    """Uses are uploaded once. Each round is a new phase."""

    def __init__(self):
        self.uses = {}

    def new_phase(self, folder):
        header = ["dataID", "context", "indices_target_token", "indices_target_sentence", "lemma"]
        for path in folder.glob("*/uses.tsv"):
            columns = path.read_text("utf-8").partition("\n")[0].split("\t")
            for row in unquoted_rows(path, header):
                row = {name: text.strip() for name, text in row.items()}
                assert row["dataID"] not in self.uses and all(row.get(name) for name in columns)
                self.uses[row["dataID"]] = row
        return PhitagPhase(self.uses, folder)


class PhitagPhase:
    def __init__(self, uses, folder):
        self.uses, self.instances, self.answers = uses, {}, {}
        for path in folder.glob("*/instances.tsv"):
            for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"):
                assert list(row) == ["instanceID", "dataIDs", "label_set", "non_label"]
                assert "," not in row["instanceID"]
                assert row["instanceID"] not in {other["instanceID"] for other in self.instances.values()}
                one, other = row["dataIDs"].split(",")
                assert {one, other} <= uses.keys()
                self.instances[one, other] = row
        self.pairs = sorted(self.instances)

    def marks(self):
        return [use["context"][slice(*span(use["indices_target_token"]))] for use in self.uses.values()]

    def download(self, folder):
        results = [
            {"instanceID": self.instances[pair]["instanceID"], "label": value or "-"}
            | {"comment": 'two\nlines, "quoted"', "annotator": annotator}
            for pair, (annotator, value) in self.answers.items()
        ]
        folder.mkdir(parents=True)
        tables = {
            "usages": [*self.uses.values()],
            "instances": [*self.instances.values()],
            "results": results,
        }
        for name, rows in tables.items():
            with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, rows[0], delimiter="\t")
                writer.writeheader()
                writer.writerows(rows)
        return folder
