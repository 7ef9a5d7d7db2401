from dataclasses import replace

import wuglab
from wuglab.data import Dataset, Use, Word
from wuglab.formats import anonymized, save


def commented(*rows, **columns):
    uses = [Use(name, context="a bank", extra={"owner": "boss@uni.example", "pos": "N"}) for name in "ab"]
    word = Word.from_judgments([("a", "b", name, 4) for name, _ in rows], uses, "bank")
    extra = {"comment": [comment for _, comment in rows], **columns}
    return Dataset([word.with_judgments(replace(word.judgments, extra=extra))])


def test_only_known_columns_leave(tmp_path):
    data = commented(("Ida", "fine"), WorkerId=["A3XQ9"], ip=["192.0.2.7"], timestamp=["2024-05-01"])
    save(data, tmp_path, anonymize=True)
    word = wuglab.load(tmp_path)["bank"]
    assert word.judgments.extra == {"comment": ["fine"], "timestamp": ["2024-05-01"]}
    assert (word.uses[0].extra["owner"], word.uses[0].extra["pos"]) == ("", "N")


def test_comments_lose_names_and_addresses_and_nothing_else():
    data = commented(
        ("Łucja Nowak", "ŁUCJA NOWAK: ask ben, or l.nowak+wug@uni.example."),
        ("ben", "Nowak's idea; a bench benefits"),
        ("王芳", "我问了王芳老师"),
        ("a", "a 4"),
    )
    assert anonymized(data)["bank"].judgments.extra["comment"] == [
        "annotator1: ask annotator2, or [address].",
        "[name]'s idea; a bench benefits",
        "我问了annotator3老师",
        "a 4",
    ]
