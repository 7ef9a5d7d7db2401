"""Refit the worlds that come with the package.

python benchmarks/bundle_worlds.py PATH/TO/dwug-2021 [--method bayes]
"""

import argparse

import wuglab
from wuglab.clustering import DEFAULT_CLUSTERER
from wuglab.simulation import fitted_worlds
from wuglab.simulation.bundled import BUNDLE, worlds_to_json

CREDIT = (
    "Parameters that wuglab fitted, with the clusterer {method}, to the 88 graphs of DWUG DE and DWUG EN "
    "(Schlechtweg, Tahmasebi, Hengchen, Dubossarsky and McGillivray 2021) in the form that Schlechtweg, "
    "Castaneda, Kuhn and Schulte im Walde (2021) modelled. They rest on the judgments of DWUG's annotators."
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--method", default=DEFAULT_CLUSTERER)
    options = parser.parse_args()
    worlds = fitted_worlds(wuglab.load(options.data), options.method)
    BUNDLE.write_text(worlds_to_json(worlds, CREDIT.format(method=options.method)), "utf-8")
    print(f"{len(worlds)} worlds, {BUNDLE.stat().st_size} bytes: {BUNDLE}")
