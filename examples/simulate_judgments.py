"""Simulate the judgments of examples/data from its true senses. Usage: simulate_judgments.py [FOLDER]"""

import random
import sys
from itertools import combinations
from pathlib import Path

import wuglab

DATA = Path(__file__).parent / "data"
ROUNDS, PAIRS_PER_ROUND = 3, 50
SECOND_OPINIONS, UNDECIDED = 0.3, 0.02
# Mean relatedness of two uses. Senses joined by a metaphor are closer than homonyms.
SAME, UNRELATED = 3.7, 1.1
RELATED = {("level", "surface"): 2.1, ("animal", "person"): 2.0, ("animal", "device"): 1.5}
# Each simulated annotator's bias and standard deviation.
ANNOTATORS = {"annotator1": (0.0, 0.45), "annotator2": (-0.25, 0.55), "annotator3": (0.2, 0.75)}


def judge(senses: list[str], annotator: str, rng: random.Random) -> int:
    if rng.random() < UNDECIDED:
        return 0
    mean = SAME if senses[0] == senses[1] else RELATED.get((min(senses), max(senses)), UNRELATED)
    bias, spread = ANNOTATORS[annotator]
    return min(4, max(1, round(rng.gauss(mean + bias, spread))))


def main(folder: Path) -> None:
    for name, word in wuglab.load(DATA).items():
        rng = random.Random(name)
        lines = ["identifier1\tidentifier2\tannotator\tjudgment\tcomment\tlemma\tround"]
        pairs = rng.sample(list(combinations(word.ids, 2)), ROUNDS * PAIRS_PER_ROUND)
        for number, pair in enumerate(pairs):
            for annotator in rng.sample(list(ANNOTATORS), 1 + (rng.random() < SECOND_OPINIONS)):
                judgment = judge([word.gold[use] for use in pair], annotator, rng)
                row = (*pair, annotator, judgment, "", name, 1 + number // PAIRS_PER_ROUND)
                lines.append("\t".join(map(str, row)))
        file = folder / "data" / name / "judgments.tsv"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA)
