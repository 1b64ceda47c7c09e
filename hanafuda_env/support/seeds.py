"""Seeds as users give them, and the independent seeds made from one."""

import hashlib
import secrets
import struct

from hanafuda_env.support.errors import whole

MAX_SEED = 2**64 - 1


def resolve_seed(seed: object) -> int:
    """A checked seed; a fresh random one for None."""
    return secrets.randbits(64) if seed is None else whole("seed", seed, 0, MAX_SEED)


def _digest(*parts: int | str) -> hashlib.blake2b:
    return hashlib.blake2b("/".join(map(str, parts)).encode(), digest_size=8)


def derive_seed(seed: int, *purpose: int | str) -> int:
    """A seed for one purpose. It cannot be turned back into `seed` or into a sibling."""
    return int.from_bytes(_digest(seed, *purpose).digest(), "little")


def derive_seeds(how_many: int, seed: int, *purpose: int | str) -> list[int]:
    """`derive_seed(seed, *purpose, number)` for each number from 0, without writing out the start anew."""
    start, digests = _digest(seed, *purpose, ""), bytearray()
    for number in range(how_many):
        digest = start.copy()
        digest.update(b"%d" % number)
        digests += digest.digest()
    return list(struct.unpack(f"<{how_many}Q", digests))
