"""Finding a config (a file, a bundled name, a run folder or a dict) and applying overrides."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hanafuda_env.core.rules import Rules
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice, brief, unknown
from hanafuda_env.support.files import as_path, is_file, read_toml
from hanafuda_env.support.schema import check_format, tidy_keys
from hanafuda_training.config.learners import unread_prefixes
from hanafuda_training.config.schema import CONFIG_FORMAT, Config

CONFIG_NAME = "config.toml"
MAX_NESTING = 8


def bundled_configs() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout at its top."""
    here = Path(__file__).resolve().parents[1]
    folder = here / "configs" if (here / "configs").is_dir() else here.parents[1] / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def find_config(source: object) -> Path:
    path = as_path(source)
    for candidate in (path, path / CONFIG_NAME):
        if is_file(candidate):
            return candidate
    bundled = bundled_configs()
    if str(path).lower() in bundled:
        return bundled[str(path).lower()]
    if path.suffix or os.sep in str(path):
        raise HanafudaError(f"There is no config at {brief(str(path))}.")
    raise HanafudaError(f"{unknown('config', str(path), bundled)} Or give a TOML file's path.")


def _with_value(written: Mapping[str, Any], path: list[str], value: Any) -> dict[str, Any]:
    """A copy of `written` with one value set. A section is merged into the one that it meets."""
    changed = tidy_keys(written)
    ((key, _),) = tidy_keys({path[0]: None}).items()
    inner = changed.get(key, {})
    if len(path) > 1:
        if key == "rules" and isinstance(inner, str | os.PathLike):
            inner = {"preset": inner} if not is_file(inner) else read_toml(as_path(inner))
        elif isinstance(inner, Rules):
            inner = inner.to_dict()
        changed[key] = _with_value(inner if isinstance(inner, Mapping) else {}, path[1:], value)
    elif isinstance(value, Mapping) and isinstance(inner, Mapping):
        changed[key] = tidy_keys(inner) | tidy_keys(value)
    else:
        changed[key] = value
    return changed


def _with_paths_as_text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [os.fspath(one) if isinstance(one, os.PathLike) else one for one in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def read_config(source: object) -> tuple[dict[str, Any], str]:
    """A config's keys as they were written, and its name for messages."""
    if isinstance(source, Mapping):
        return tidy_keys(source), "config"
    path = find_config(source)
    written = tidy_keys(read_toml(path))
    if isinstance(written.get("rules"), str) and is_file(path.parent / written["rules"]):
        written["rules"] = path.parent / written["rules"]
    return written, str(source)


def load_config(source: object, overrides: Mapping[str, Any] | None = None) -> Config:
    """A validated, resolved config. Overrides have dotted keys, such as `ppo.clip`."""
    written, name = read_config(source)
    if written.pop("sweep", None) is not None:
        notice = f"This is one run of {name}. Its [sweep] table is for hanafuda sweep."
        warnings.warn(notice, HanafudaNotice, stacklevel=3)
    return resolve(written, name, overrides)


def resolve(written: dict[str, Any], name: str, overrides: Mapping[str, Any] | None) -> Config:
    """The config from what `read_config` gave, without its [sweep] section."""
    check_format(name, written.get("format", CONFIG_FORMAT), CONFIG_FORMAT)
    if not isinstance(overrides, Mapping | None):
        raise HanafudaError(f"overrides is a dict of dotted keys and values, not {brief(overrides)}.")
    for key, value in (overrides or {}).items():
        parts = str(key).split(".")
        if len(parts) > MAX_NESTING:
            raise HanafudaError(f"The key {brief(key)} has more than {MAX_NESTING} parts.")
        written = _with_value(written, parts, _with_paths_as_text(value))
    check_format(name, written.get("format", CONFIG_FORMAT), CONFIG_FORMAT)
    _refuse_unknown_keys(written, name)
    config = Config.parse(written, name)
    for key in (str(one).strip().lower() for one in overrides or {}):
        if reason := _why_unread(key, config):
            warnings.warn(f"{key} changes nothing, since {reason}.", HanafudaNotice, stacklevel=4)
    try:
        return config.resolved()
    except HanafudaError as error:
        raise HanafudaError(f"{name}: {error}") from None


def _why_unread(key: str, config: Config) -> str | None:
    if key.startswith("hook_options") and not config.hooks:
        return "no hooks are named"
    if config.opponents and key.startswith("pool."):
        return "opponents has the weights" if key == "pool.share" else None
    if key.startswith(unread_prefixes(config.learner)):
        return f"the learner is {config.learner}"
    if key in ("network.width", "network.layers", "network.worths") and not config.network.shape:
        return "your own network gets only network.options"
    return "cpu_seconds is set" if key == "steps" and config.cpu_seconds else None


def _refuse_unknown_keys(written: Mapping[str, Any], source: str) -> None:
    """Suggest from all the keys, so that `learning_rate` leads to `ppo.learning_rate`."""
    unread = unread_prefixes(written.get("learner", Config().learner))
    dotted = [key for key in Config().flat() if not key.startswith(unread)]
    for key in written:
        if key not in Config.model_fields:
            names = [one for one in dotted if one.endswith(f".{key}")] or [*Config.model_fields, *dotted]
            hint = f"Unknown key {brief(key)}. Did you mean {names[0]!r}?" if len(names) < 3 else None
            raise HanafudaError(f"{source}: {hint or unknown('key', key, names)}")
