"""Let three simulated annotators finish the tutorial's study. Usage: pretend_annotators.py STUDY

They answer from the model-labelled senses in corpus-senses.tsv, with some noise.
"""

import csv
import random
import sys
from pathlib import Path

from wuglab.study import Desk, Planner, Store

KEY = Path(__file__).parent / "corpus-senses.tsv"
# Mean relatedness of two uses. Senses joined by a metaphor are closer than others.
SAME, UNRELATED, SPREAD = 3.7, 1.2, 0.5
RELATED = {frozenset({"spider", "tangle"}): 1.9}


def main(path: str) -> None:
    with KEY.open(encoding="utf-8") as stream:
        senses = {row["identifier"]: row["sense"] for row in csv.DictReader(stream, delimiter="\t")}
    rng, count = random.Random(0), 0
    with Store(path) as store:
        if any(name not in senses for word in store.dataset().values() for name in word.ids):
            sys.exit("These annotators know only candle, mouse and web of examples/corpus.")
        planner = Planner(store)
        desks = [Desk(store, store.people.invite(f"simulated{number}")) for number in (1, 2, 3)]
        while True:
            planner.prepare()
            before = count
            for desk in desks * 4:
                if task := desk.take():
                    pair = frozenset(senses[use.identifier] for use in (task.first, task.second))
                    mean = SAME if len(pair) == 1 else RELATED.get(pair, UNRELATED)
                    desk.answer(task.id, min(4, max(1, round(rng.gauss(mean, SPREAD)))))
                    count += 1
            if count == before:
                break
    print(f"The simulated annotators gave {count} judgments.")


if __name__ == "__main__":
    main(sys.argv[1])
