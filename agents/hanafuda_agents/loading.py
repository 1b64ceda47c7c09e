"""From an agent's name, such as `hard,simulations=2000`, a path or `module:attribute`, to the agent."""

import inspect
import os
import re
import sys
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from hanafuda_agents.agent import Agent
from hanafuda_agents.networks.run_checkpoints import LATEST, run_checkpoint
from hanafuda_agents.networks.tensor_files import holds
from hanafuda_agents.players import equilibrium
from hanafuda_agents.players.bots import BOTS
from hanafuda_agents.user_code import IMPORT_PATH, describe, import_named
from hanafuda_env.support.errors import HanafudaError, brief, flag, int_if_whole, unknown
from hanafuda_env.support.files import as_path, is_file
from hanafuda_env.support.seeds import resolve_seed

SHIPPED = ("champion", "master")

_SEARCH_OPTIONS = ("search", "simulations")
_WORDS = re.compile(r"""\[[^][="']*\]""")  # no options: their commas would be ambiguous
_BARE_FRACTION = re.compile(r"[+-]?\.[0-9]+")


def read_value(text: str) -> Any:
    """A value typed on the command line: as TOML reads it, or else the text itself.

    A shell strips quotes, so the words of a list need none: [easy,hard].
    """
    text = text.strip()
    try:
        (value,) = tomllib.loads(
            f"value = {text.lower() if text.lower() in ('true', 'false') else text}"
        ).values()
    except (ValueError, RecursionError):
        if _WORDS.fullmatch(text):
            return [read_value(word) for word in text[1:-1].split(",") if word.strip()]
        return float(text) if _BARE_FRACTION.fullmatch(text) else text
    return value


def _split_options(text: str) -> tuple[str, dict[str, Any]]:
    parts = text.split(",")
    # A path may hold commas, so the longest start that names a file wins.
    length = next((n for n in range(min(len(parts), 32), 1, -1) if _checkpoint_at(",".join(parts[:n]))), 1)
    options = {}
    for option in filter(str.strip, parts[length:]):
        key, equals, value = option.partition("=")
        if not equals:
            raise HanafudaError(f"An agent's option is written key=value, not {brief(option)}.")
        key = key.strip()
        options["seed" if key.lower() == "seed" else key] = read_value(value)
    name = ",".join(parts[:length])
    return (name if _checkpoint_at(name) else name.strip()), options


def _checkpoint_at(name: str) -> Path | None:
    """The file of that name, or the latest checkpoint of the run folder of that name."""
    return next((as_path(path) for path in (name, f"{name}/{LATEST}") if name and is_file(path)), None)


def display_name(name: str) -> str:
    """An agent's name for people: a checkpoint goes by its file's name, and a run's latest by the run's."""
    if kept := run_checkpoint(name):
        return kept.short_name
    stem, suffix, options = name.partition(".safetensors")
    if not suffix or options[:1] not in ("", ","):
        return name
    path = PureWindowsPath(stem + suffix)  # it takes both separators, and a record may come from anywhere
    return ((path.name == LATEST and path.parent.name) or path.stem) + options


def display_names(names: Sequence[str]) -> list[str]:
    """The same for several, except where two different agents would get one name."""
    short = {name: display_name(name) for name in names}
    return [name if list(short.values()).count(short[name]) > 1 else short[name] for name in names]


def _built_in(
    factory: Callable[..., Agent], name: str, options: dict[str, Any], *given: Any, others: Sequence[str] = ()
) -> Agent:
    known = list(inspect.signature(factory).parameters)[len(given) :]
    options = {key.lower(): int_if_whole(value) for key, value in options.items()}
    for key in options:
        if key not in known:
            raise unknown(f"option of {name}:", key, [*known, *others, "seed"])
    return factory(*given, **options)


def _with_network(factory: Callable[..., Any], name: str, options: dict[str, Any], *given: Any) -> Agent:
    """A network's agent, which searches if its options say so."""
    from hanafuda_agents.players.search import SearchAgent
    from hanafuda_agents.search.plans import NEWEST_GENERATION

    options = {key.lower(): int_if_whole(value) for key, value in options.items()}
    searches, simulations = options.pop("search", None), options.pop("simulations", None)
    searching = flag("search", simulations is not None if searches is None else searches)
    if simulations is not None and not searching:
        raise HanafudaError(f"simulations is the budget of a search, but {name} has search=false.")
    generation = options.get("generation", NEWEST_GENERATION)
    if searching and "generation" not in inspect.signature(factory).parameters:
        options.pop("generation", None)  # it is the search's alone
    agent: Any = _built_in(factory, name, options, *given, others=_SEARCH_OPTIONS)
    return SearchAgent(agent, simulations, generation) if searching else agent


def _from_user(source: Any, name: str, options: dict[str, Any]) -> Agent:
    if callable(source) and not isinstance(source, Agent) and not _is_network(source):
        try:
            source = source(**options)
        except (Exception, SystemExit) as error:
            raise HanafudaError(f"Cannot make the agent {name}: {describe(error)}") from error
        if isinstance(source, Agent):
            vars(source)["_loaded_with"] = options
        options = {}
    if _is_network(source):
        from hanafuda_agents.players.network import from_network

        return _with_network(from_network, name, options, source)
    if not isinstance(source, Agent):
        raise HanafudaError(f"{name} is not a hanafuda_agents.Agent, a network, or something that makes one.")
    if options:
        raise HanafudaError(f"{name} is already made, so it takes no options.")
    return source


def _is_network(source: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(source, torch.nn.Module) and not isinstance(source, Agent)


def _from_name(name: str, options: dict[str, Any]) -> Agent:
    bot = name.strip().lower()
    if bot in BOTS and not is_file(name):
        return _built_in(BOTS[bot], bot, options)
    if bot in SHIPPED and not is_file(name):
        from hanafuda_agents.players.champion import Champion, master

        return _with_network(Champion, bot, options) if bot == "champion" else _built_in(master, bot, options)
    if path := _checkpoint_at(name):
        if holds(path, equilibrium.CONTENT):
            return _built_in(equilibrium.read_equilibrium, "an equilibrium", options, path)
        from hanafuda_agents.players.network import from_checkpoint

        return _with_network(from_checkpoint, "a checkpoint", options, path)
    if IMPORT_PATH.fullmatch(name):
        return _from_user(import_named(name), name, options)
    if os.sep in name or "/" in name or "." in name:
        hint = " An agent of your own is named as in folder.module:attribute." if ".py" in name else ""
        raise HanafudaError(f"There is no checkpoint at {brief(name)}.{hint}")
    error = unknown("agent", name, [*BOTS, *SHIPPED])
    raise HanafudaError(f"{error} Or give a checkpoint's path, or module:attribute.")


def load(agent: Any, seed: int | None = None, **options: Any) -> Agent:
    """An agent by name, checkpoint's path or `module:attribute`; or from a class, factory or network.

    In a name, options may follow commas: "hard,simulations=2000".
    """
    if isinstance(agent, os.PathLike):
        path = os.path.join(os.curdir, as_path(agent))  # noqa: PTH118 (Path drops the dot)
        found = _from_name(path, options)
    elif isinstance(agent, str):
        name, written = _split_options(agent)
        seed = int_if_whole(written.pop("seed", seed))
        found = _from_name(name, written | options)
    else:
        found = _from_user(agent, getattr(agent, "__name__", type(agent).__name__), options)
    if seed is not None:
        found.reseed(resolve_seed(seed))
    return found
