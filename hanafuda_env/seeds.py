"""Seeds as users give them, and the independent seeds made from one."""

import hashlib
import secrets

from hanafuda_env.errors import whole

MAX_SEED = 2**64 - 1


def resolve_seed(seed: object) -> int:
    """A checked seed; a fresh random one for None."""
    return secrets.randbits(64) if seed is None else whole("seed", seed, 0, MAX_SEED)


def derive_seed(seed: int, *purpose: int | str) -> int:
    """A seed for one purpose. It cannot be turned back into `seed` or into a sibling."""
    text = "/".join(map(str, (seed, *purpose)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little")
