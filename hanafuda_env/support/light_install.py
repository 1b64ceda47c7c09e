"""The message for a feature whose packages the light install leaves out (docs/reference/install.md)."""

import contextlib
from collections.abc import Iterator

from hanafuda_env.support.errors import HanafudaError


@contextlib.contextmanager
def packages_for(feature: str, *packages: str) -> Iterator[None]:
    """Explain an import inside that fails. `packages` are named as pip knows them."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise HanafudaError(
            f"{feature} needs {' and '.join(packages)}. Run: pip install {' '.join(packages)}"
        ) from error
