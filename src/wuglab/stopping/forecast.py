"""How many more judgments a word will take.

A quantile regression of the logarithm of the remaining judgments per use. It was fitted to studies that ran
to the default stop: replays of NorDiaChange (Kutuzov et al. 2022) and ChiWUG (Chen et al. 2023), and
simulations.
"""

import numpy as np

COEFFICIENTS = np.array([[0.83, -1.46, 0.36, -0.5], [1.65, -0.04, 0.37, -0.53], [2.34, 0.1, 0.31, -0.28]])
"""For the 5th, 50th and 95th percentile: a constant, and the factors on progress, doubt and size."""


def remaining(uses: int, spent: int, doubt: float, fewest: int, most: int) -> list[int]:
    """The low end, the middle and the high end, for a word that will end with `fewest` to `most` judgments.

    `doubt` is scaled so that the default stop comes at about 0.1 or less.
    """
    features = 1, min(spent / uses, 2) / 2, np.log(min(doubt, 2) + 0.02), np.log(np.clip(uses, 20, 200) / 50)
    totals = np.clip(spent + uses * np.exp(COEFFICIENTS @ features), fewest, most)
    return sorted(max(int(total) - spent, 1) for total in np.ceil(totals))
