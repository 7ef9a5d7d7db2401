"""Whole studies through files. The checkers and the pretend tools share no code with wuglab's writers."""

import csv
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from studies import QUICK, make_data, make_word

import wuglab
from wuglab.cli import main
from wuglab.data import Dataset, Word
from wuglab.errors import InputError
from wuglab.measures.partitions import adjusted_rand
from wuglab.study import next_round

USES = ["lemma", "pos", "date", "grouping", "identifier", "description", "context"]
USES += ["indexes_target_token", "indexes_target_sentence"]
FLAGS = [part for name, value in QUICK.items() for part in (f"--{name}", value)]


def durel_rows(path, header):
    """The rules that DURel's upload applies to every file."""
    first, *lines = path.read_bytes().decode().removesuffix("\n").split("\n")
    assert first.split("\t")[: len(header)] == header
    rows = [line.rstrip("\t").split("\t") for line in lines]
    assert rows and all(len(row) >= len(header) for row in rows)
    assert len({row[0] for row in rows}) == 1
    return rows


def write(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")


class Durel:
    """Takes uploads by the tool's rules, and gives downloads in its layout."""

    def __init__(self):
        self.uses, self.pairs, self.answers = {}, {}, {}

    def upload(self, folder):
        for path in sorted(folder.glob("*_uses.csv")):
            rows = durel_rows(path, USES)
            assert rows[0][0] not in self.uses and len({row[4] for row in rows}) == len(rows)
            for row in rows:
                assert all(re.fullmatch(r"\d+:\d+", span) for span in row[7:9])
                (start, end), (before, after) = (map(int, span.split(":")) for span in row[7:9])
                assert before <= start <= end <= after <= len(row[6].encode("utf-16-le")) // 2
            self.uses[rows[0][0]], self.pairs[rows[0][0]] = rows, []
        for path in sorted(folder.glob("*_instances.csv")):
            for lemma, one, other in durel_rows(path, ["lemma", "identifier1", "identifier2"]):
                assert one != other and {one, other} <= {row[4] for row in self.uses[lemma]}
                assert not {(one, other), (other, one)} & set(self.pairs[lemma])
                self.pairs[lemma].append((one, other))

    def annotate(self, rng, senses, share):
        for pairs in self.pairs.values():
            for pair in pairs:
                if pair not in self.answers and rng.random() < share:
                    same = len({int(use.partition("-id")[2]) % senses for use in pair}) == 1
                    value = rng.choice([4, 3, 2, 0] if same else [1, 2, 3, 0], p=[0.8, 0.16, 0.02, 0.02])
                    self.answers[pair] = rng.choice(["anna", "ben"]), float(value)

    def download(self, folder):
        for lemma, rows in self.uses.items():
            system = {row[4]: number for number, row in enumerate(rows, 100)}
            ends = ["identifier1_system", "identifier2_system"]
            write(
                folder / lemma / "uses.csv",
                [*USES, "identifier_system", "project", "lang", "user"],
                *([*row, system[row[4]], "project", "en", "owner"] for row in rows),
            )
            # The rows really are in another order than their header.
            write(
                folder / lemma / "instances.csv",
                ["lemma", "identifier1", "identifier2", "id", *ends],
                *([*pair, lemma, row, *map(system.get, pair)] for row, pair in enumerate(self.pairs[lemma])),
            )
            write(
                folder / lemma / "annotations.csv",
                [
                    "identifier1",
                    "identifier2",
                    "annotator",
                    "judgment",
                    "comment",
                    "lemma",
                    "timestamp",
                    *ends,
                ],
                *(
                    [*pair, *self.answers[pair], "", lemma, "2025-01-01", *map(system.get, pair)]
                    for pair in self.pairs[lemma]
                    if pair in self.answers
                ),
            )


def write_uses(folder, dataset):
    for name, word in dataset.items():
        rows = (
            [
                name,
                "",
                "",
                use.grouping,
                use.identifier,
                "",
                f'"{use.context[1:]}',
                *("{}:{}".format(*span) for span in (use.target, use.sentence)),
            ]
            for use in word.uses
        )
        write(folder / name / "uses.csv", USES, *rows)
    return folder


def run_next(data, out, *options):
    main(["next", str(data), "--out", str(out), *map(str, options)])
    return pd.read_csv(out / "progress.tsv", sep="\t").set_index("word")


def test_a_study_through_durel_s_files_stops_with_the_true_senses(tmp_path):
    data = write_uses(tmp_path / "start", make_data("bank", "plane_nn", uses=45, senses=3))
    tool, rng, out = Durel(), np.random.default_rng(0), tmp_path / "round"
    for _ in range(15):
        progress = run_next(data, out, "--pairs", 40)
        waiting = {
            lemma: sum(pair not in tool.answers for pair in pairs) for lemma, pairs in tool.pairs.items()
        }
        assert all(progress.pending[lemma] == count for lemma, count in waiting.items())
        assert progress.pairs.max() <= 40 and not progress.pairs[progress.stop].any()
        assert ((progress.remaining > 0) == ~progress.stop).all()
        if progress.stop.all():
            break
        tool.upload(out)
        tool.annotate(rng, 3, share=0.8)
        tool.download(data := tmp_path / "download")
    assert progress.stop.all() and not list(out.glob("*.csv"))
    assert progress.expected_ari.min() > 0.9 and progress.judgments.max() < 300
    for word in wuglab.load(data).values():
        truth = np.array([int(use.partition("-id")[2]) % 3 for use in word.ids])
        assert adjusted_rand(truth, wuglab.cluster(word).assignment) > 0.85


def test_rounds_through_phitag_s_files(tmp_path):
    data, tool = write_uses(tmp_path / "start", make_data()), tmp_path / "tool" / "bank"
    instances = []
    for round_ in range(2):
        progress = run_next(data, tmp_path / "out", "--pairs", 10, "--format", "phitag", *FLAGS)
        assert (progress.judgments["bank"], progress.pending["bank"]) == (7 * round_, 3 * round_)
        if not round_:
            uses = [line.split("\t") for line in (tmp_path / "out/bank/uses.tsv").read_text().splitlines()]
            assert uses[0][:5] == [
                "dataID",
                "context",
                "indices_target_token",
                "indices_target_sentence",
                "lemma",
            ]
        header, *rows = csv.reader(
            (tmp_path / "out/bank/instances.tsv").read_text().splitlines(), delimiter="\t"
        )
        assert header == ["instanceID", "dataIDs", "label_set", "non_label"]
        for _, ends, *labels in rows:
            assert len(set(ends.split(",")) & {row[0] for row in uses}) == 2 and labels == ["1,2,3,4", "-"]
        instances += rows
        answers = [
            ["instanceID", "label", "comment", "annotator"],
            *([row[0], "4.0", 'a "b"', "anna"] for row in rows[:7]),
        ]
        tool.mkdir(parents=True, exist_ok=True)
        for name, table in {"uses": uses, "instances": [header, *instances], "judgments": answers}.items():
            with (tool / f"{name}.tsv").open("w", newline="") as file:
                csv.writer(file, delimiter="\t").writerows(table)
        data = tool.parent
    assert (
        len({row[0] for row in instances}) == len({frozenset(row[1].split(",")) for row in instances}) == 20
    )


def proposed(round_):
    return [tuple(sorted(int(use[7:]) for use in pair)) for pair in round_.pairs["bank"]]


def named(*pairs):
    return {"bank": [(f"bank-id{one}", f"bank-id{other}") for one, other in pairs]}


@pytest.mark.parametrize("sampler", ["adaptive", "mrw", "walk", "random"])
def test_judged_and_pending_pairs_are_not_proposed(sampler):
    data = Dataset([make_word(uses=4, rows=[(0, 1, "a", 4), (0, 2, "a", 1), (2, 0, "b", 1)])])
    settings = QUICK | {"sampler": sampler, "uploaded": named((1, 0), (3, 0))}
    assert sorted(proposed(next_round(data, 20, **settings))) == [(1, 2), (1, 3), (2, 3)]
    assert sorted(proposed(next_round(data, 20, repeats=True, **settings))) == [
        (0, 1),
        (1, 2),
        (1, 3),
        (2, 3),
    ]


def test_a_list_of_all_pairs_is_not_taken_for_pending_work():
    round_ = next_round(make_data(), 5, uploaded=named(*combinations(range(12), 2)), **QUICK)
    assert len(proposed(round_)) == 5 and "lists every pair" in round_.summary()


def test_a_budget_counts_pairs_still_out():
    data = Dataset([make_word(rows=[(0, 1, "a", 4)])])
    assert len(proposed(next_round(data, 20, uploaded=named((2, 3)), budget=5, **QUICK))) == 3


def test_a_total_is_shared_out_and_what_a_word_cannot_use_goes_to_others():
    data = Dataset([make_word("bank", uses=3), make_word("cell", uses=40), make_word("mouse", uses=40)])
    counts = next_round(data, total=60).progress.pairs.tolist()
    assert sum(counts) == 60 and counts[0] == 3 and min(counts[1:]) > 20
    assert next_round(data, 10, total=60).progress.pairs.tolist() == [3, 10, 10]


def test_allowed_pairs_and_machine_scores_come_from_files(tmp_path):
    data = write_uses(tmp_path / "start", make_data("bank", "cell"))
    pairs = named((0, 1), (2, 5))["bank"]
    write(tmp_path / "allowed.tsv", ["identifier1", "identifier2"], *pairs)
    write(tmp_path / "scores.tsv", ["identifier1", "identifier2", "score"], *([*pair, 0.5] for pair in pairs))
    options = ["--allowed", tmp_path / "allowed.tsv", "--machine-scores", tmp_path / "scores.tsv"]
    progress = run_next(data, tmp_path / "out", "--goal", "change", *options)
    assert progress.pairs.tolist() == [2, 0] and "no pair is left" in progress.note["cell"]
    rows = durel_rows(tmp_path / "out/bank_instances.csv", ["lemma"])
    assert {frozenset(row[1:]) for row in rows} == set(map(frozenset, pairs))


def test_the_same_seed_gives_the_same_round_whatever_the_jobs_or_row_order():
    rows = [(one, (5 * one + 1) % 12, "a", 1) for one in range(12)]
    one, other = (Dataset([make_word(rows=order), make_word("cell")]) for order in (rows, rows[::-1]))
    assert (
        next_round(one, 9, jobs=1).pairs
        == next_round(other, 9, jobs=2).pairs
        != next_round(one, 9, seed=1).pairs
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"goal": "change"}, "two periods"),
        ({"goal": "change", "sampler": "mrw"}, "only the adaptive"),
        ({"target_ari": 0.9, "change_width": 0.1}, "choose one"),
        ({"target_ari": 0.9, "stopping": "budget"}, "needs the stopping rule"),
        ({"target_ari": 2}, "between 0 and 1"),
        ({"pairs": -1}, "a round has"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        next_round(Dataset([Word.from_uses(["a", "b", "c"])]), **settings)
