"""Random streams that depend on a seed and a purpose, never on the order of work."""

import hashlib

import numpy as np


def derive_seed(seed: int, *purpose: str | int | float) -> int:
    """A 63-bit seed for one purpose, such as `("cluster", word.name)`."""
    text = "\0".join(map(str, (seed, *purpose)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def stream(seed: int, *purpose: str | int | float) -> np.random.Generator:
    """The generator for one purpose."""
    return np.random.default_rng(derive_seed(seed, *purpose))
