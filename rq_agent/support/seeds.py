"""Independent random streams from one seed."""

from hashlib import sha256, shake_128

import numpy as np
from numpy.typing import NDArray


def derive(seed: int, *purpose: str | int) -> int:
    """A seed for `purpose`. It has 31 bits: ALE takes an int32 and reads -1 as the clock."""
    return int.from_bytes(sha256(repr((seed, *purpose)).encode()).digest()[:4]) >> 1


def draws(name: str, count: int, below: int = 2**32) -> NDArray[np.int64]:
    """Arbitrary integers that no library's release can change."""
    stream = shake_128(name.encode()).digest(4 * count)
    return np.frombuffer(stream, "<u4").astype(np.int64) % below
