"""How many more judgments a word will take."""

import numpy as np


def remaining(uses: int, spent: int, doubt: float, most: int) -> tuple[int, int, int]:
    """The low end, the middle and the high end."""
    low, middle, high = np.clip(
        np.array([0.3, 1, 3]) * (uses + spent / 2) * max(doubt, 0.1), 1, max(most - spent, 1)
    )
    return int(low), int(middle), int(high)
