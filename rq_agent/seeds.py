"""Independent random streams from one seed."""

from hashlib import sha256


def derive(seed: int, *purpose: str | int) -> int:
    """A seed for `purpose`. It has 31 bits: ALE takes an int32 and reads -1 as the clock."""
    return int.from_bytes(sha256(repr((seed, *purpose)).encode()).digest()[:4]) >> 1
