"""Keeps the module paths of earlier releases importable, and so their pickles loading.

Importing this installs an import hook. Nothing in the project uses an old path.
"""

import functools
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# Where a module, or a `module:name` that did not move with its module, is now.
MOVED = {
    "hanafuda_env.aec": "hanafuda_env.envs.aec",
    "hanafuda_env.batch": "hanafuda_env.envs.batch",
    "hanafuda_env.combinations": "hanafuda_env.core.yaku",
    "hanafuda_env.crew": "hanafuda_env.support.threads",
    "hanafuda_env.crew:Crew": "hanafuda_env.support.threads:ThreadPool",
    "hanafuda_env.deals": "hanafuda_env.core.deals",
    "hanafuda_env.engine.ahead": "hanafuda_env.engine.afterstates",
    "hanafuda_env.errors": "hanafuda_env.support.errors",
    "hanafuda_env.events": "hanafuda_env.core.events",
    "hanafuda_env.files": "hanafuda_env.support.files",
    "hanafuda_env.frames": "hanafuda_env.data.dataframes",
    "hanafuda_env.game": "hanafuda_env.core.game",
    "hanafuda_env.games.blumenkoenig.arranging": "hanafuda_env.games.blumenkoenig.from_cards",
    "hanafuda_env.games.blumenkoenig.ledger": "hanafuda_env.games.blumenkoenig.columns",
    "hanafuda_env.games.critic": "hanafuda_env.games.common.critic_observation",
    "hanafuda_env.games.fishing.arranging": "hanafuda_env.games.fishing.from_cards",
    "hanafuda_env.games.fishing.keys": "hanafuda_env.games.fishing.hidden",
    "hanafuda_env.games.fishing.ledger": "hanafuda_env.games.fishing.columns",
    "hanafuda_env.games.fishing.odds": "hanafuda_env.games.fishing.strategy",
    "hanafuda_env.games.fishing.points": "hanafuda_env.games.fishing.scoring",
    "hanafuda_env.games.fishing.reading": "hanafuda_env.games.fishing.hidden",
    "hanafuda_env.games.fishing.retracing": "hanafuda_env.games.fishing.hidden",
    "hanafuda_env.games.fishing.rows": "hanafuda_env.games.fishing.afterstates.rows",
    "hanafuda_env.games.fishing.sets": "hanafuda_env.games.fishing.scoring",
    "hanafuda_env.games.fishing.turns": "hanafuda_env.games.fishing.play",
    "hanafuda_env.games.fishing.words": "hanafuda_env.games.fishing.narrator",
    "hanafuda_env.games.gardening.arranging": "hanafuda_env.games.gardening.from_cards",
    "hanafuda_env.games.gardening.foresight": "hanafuda_env.games.gardening.afterstates.places",
    "hanafuda_env.games.gardening.ledger": "hanafuda_env.games.gardening.columns",
    "hanafuda_env.games.gardening.moves": "hanafuda_env.games.gardening.drawing",
    "hanafuda_env.games.gostop.arranging": "hanafuda_env.games.gostop.from_cards",
    "hanafuda_env.games.gostop.settlement": "hanafuda_env.games.gostop.scoring",
    "hanafuda_env.games.hachihachi.arranging": "hanafuda_env.games.hachihachi.from_cards",
    "hanafuda_env.games.hachihachi.settlement": "hanafuda_env.games.hachihachi.scoring",
    "hanafuda_env.games.koikoi.afterstates.race": "hanafuda_env.games.koikoi.afterstates.stakes",
    "hanafuda_env.games.koikoi.arranging": "hanafuda_env.games.koikoi.from_cards",
    "hanafuda_env.games.koikoi.arranging.months": "hanafuda_env.games.koikoi.from_cards.months",
    "hanafuda_env.games.koikoi.arranging.points": "hanafuda_env.games.koikoi.from_cards.points",
    "hanafuda_env.games.koikoi.arranging.turns": "hanafuda_env.games.koikoi.from_cards.turns",
    "hanafuda_env.games.koikoi.ledger": "hanafuda_env.games.koikoi.columns",
    "hanafuda_env.games.koikoi.odds": "hanafuda_env.games.koikoi.strategy.yaku_odds",
    "hanafuda_env.games.koikoi.outlook": "hanafuda_env.games.koikoi.strategy.card_ratings",
    "hanafuda_env.games.koikoi.retracing": "hanafuda_env.games.koikoi.hidden",
    "hanafuda_env.games.koikoi.standing": "hanafuda_env.games.koikoi.strategy.match_prospects",
    "hanafuda_env.games.koikoi.tables": "hanafuda_env.games.koikoi.rules",
    "hanafuda_env.games.ledger": "hanafuda_env.core.columns",
    "hanafuda_env.games.narrator": "hanafuda_env.core.narrator",
    "hanafuda_env.games.places": "hanafuda_env.games.common.card_locations",
    "hanafuda_env.games.sakura.arranging": "hanafuda_env.games.sakura.from_cards",
    "hanafuda_env.games.slots": "hanafuda_env.games.common.hand_constraints",
    "hanafuda_env.games.spec": "hanafuda_env.core.spec",
    "hanafuda_env.games.standings": "hanafuda_env.games.common.standing",
    "hanafuda_env.games:GAMES": "hanafuda_env.core.registry:GAMES",
    "hanafuda_env.games:find_game": "hanafuda_env.core.registry:find_game",
    "hanafuda_env.koikoi_ai": "hanafuda_env.data.koikoi_ai",
    "hanafuda_env.koikoi_ai.entries": "hanafuda_env.data.koikoi_ai.entries",
    "hanafuda_env.koikoi_ai.matches": "hanafuda_env.data.koikoi_ai.matches",
    "hanafuda_env.koikoi_ai.sources": "hanafuda_env.data.koikoi_ai.files",
    "hanafuda_env.layouts": "hanafuda_env.core.layouts",
    "hanafuda_env.matches": "hanafuda_env.envs.matches",
    "hanafuda_env.position": "hanafuda_env.core.position",
    "hanafuda_env.records": "hanafuda_env.core.records",
    "hanafuda_env.rendering": "hanafuda_env.render.modes",
    "hanafuda_env.rulebook": "hanafuda_env.core.rules",
    "hanafuda_env.schema": "hanafuda_env.support.schema",
    "hanafuda_env.seeds": "hanafuda_env.support.seeds",
    "hanafuda_env.setups": "hanafuda_env.core.setup",
    "hanafuda_env.stated": "hanafuda_env.core.from_cards",
    "hanafuda_env.view": "hanafuda_env.core.view",
    "hanafuda_agents.advice": "hanafuda_agents.analysis.advice",
    "hanafuda_agents.afterstates": "hanafuda_agents.networks.afterstates",
    "hanafuda_agents.afterstates.equity": "hanafuda_agents.networks.afterstates.equity",
    "hanafuda_agents.afterstates.forecasts": "hanafuda_agents.networks.afterstates.forecasts",
    "hanafuda_agents.afterstates.kernels": "hanafuda_agents.networks.afterstates.kernels",
    "hanafuda_agents.afterstates.layers": "hanafuda_agents.networks.afterstates.layers",
    "hanafuda_agents.afterstates.network": "hanafuda_agents.networks.afterstates.network",
    "hanafuda_agents.agreement": "hanafuda_agents.analysis.agreement",
    "hanafuda_agents.bots": "hanafuda_agents.players.bots",
    "hanafuda_agents.champion": "hanafuda_agents.players.champion",
    "hanafuda_agents.checkpoints": "hanafuda_agents.networks.checkpoints",
    "hanafuda_agents.choices": "hanafuda_agents.search.equivalent_actions",
    "hanafuda_agents.cluster": "hanafuda_agents.jobs.cluster",
    "hanafuda_agents.duels": "hanafuda_agents.gyms.episodes",
    "hanafuda_agents.duels:Duels": "hanafuda_agents.gyms.episodes:Episodes",
    "hanafuda_agents.lazy": "hanafuda_agents.networks.public",
    "hanafuda_agents.master": "hanafuda_agents.players.search",
    "hanafuda_agents.networks:Network": "hanafuda_agents.networks.dense:Network",
    "hanafuda_agents.neural": "hanafuda_agents.players.network",
    "hanafuda_agents.progress": "hanafuda_agents.jobs.progress",
    "hanafuda_agents.review": "hanafuda_agents.analysis.review",
    "hanafuda_agents.shapes": "hanafuda_agents.networks.kinds",
    "hanafuda_agents.tables": "hanafuda_agents.networks.yaku_month_tables",
    "hanafuda_agents.tensors": "hanafuda_agents.networks.tensor_files",
    "hanafuda_agents.tournament.sheets": "hanafuda_agents.tournament.csv_files",
    "hanafuda_agents.tournament.statistics:ratings": "hanafuda_agents.tournament.ratings:ratings",
    "hanafuda_training.bc": "hanafuda_training.learners.bc",
    "hanafuda_training.config:Config": "hanafuda_training.config.schema:Config",
    "hanafuda_training.config:Evaluation": "hanafuda_training.config.schema:Evaluation",
    "hanafuda_training.config:Network": "hanafuda_training.config.schema:Network",
    "hanafuda_training.critics": "hanafuda_training.learners.hidden_critic",
    "hanafuda_training.custom": "hanafuda_training.learners.custom",
    "hanafuda_training.dmc": "hanafuda_training.learners.dmc",
    "hanafuda_training.evaluation": "hanafuda_training.run.evaluation",
    "hanafuda_training.folders": "hanafuda_training.run.folder",
    "hanafuda_training.gradients": "hanafuda_training.learners.optimiser",
    "hanafuda_training.learner": "hanafuda_training.learners.base",
    "hanafuda_training.lessons": "hanafuda_training.learners.bc_dataset",
    "hanafuda_training.logs": "hanafuda_training.run.curves",
    "hanafuda_training.loop": "hanafuda_training.run.loop",
    "hanafuda_training.methods": "hanafuda_training.config.learners",
    "hanafuda_training.mmd": "hanafuda_training.learners.mmd",
    "hanafuda_training.players": "hanafuda_training.rollouts.actors",
    "hanafuda_training.policy_gradients": "hanafuda_training.learners.ppo",
    "hanafuda_training.ppo": "hanafuda_training.learners.ppo",
    "hanafuda_training.returns": "hanafuda_training.rollouts.advantages",
    "hanafuda_training.runs": "hanafuda_training.run.train",
    "hanafuda_training.runs:Run": "hanafuda_training.run.result:Run",
    "hanafuda_training.selfplay": "hanafuda_training.rollouts.collect",
    "hanafuda_training.shares": "hanafuda_training.rollouts.remote",
    "hanafuda_training.sources": "hanafuda_training.config.loading",
    "hanafuda_training.starts": "hanafuda_training.learners.initial_network",
    "hanafuda_training.sweeps.child": "hanafuda_training.sweeps.run_process",
    "hanafuda_training.sweeps.summaries:Mean": "hanafuda_training.sweeps.summaries:CellMean",
    "hanafuda_training.tallies": "hanafuda_training.learners.equity_counts",
    "hanafuda_training.td": "hanafuda_training.learners.td",
    "hanafuda_training.td_kernels": "hanafuda_training.learners.td_kernels",
    "hanafuda_app.exploiting": "hanafuda_app.commands.exploit",
    "hanafuda_app.importing": "hanafuda_app.records.importing",
    "hanafuda_app.keyboard": "hanafuda_app.terminal.keyboard",
    "hanafuda_app.menu": "hanafuda_app.terminal.menu",
    "hanafuda_app.play": "hanafuda_app.commands.play",
    "hanafuda_app.recorded": "hanafuda_app.records.saved_match",
    "hanafuda_app.recording": "hanafuda_app.records.autosave",
    "hanafuda_app.replay": "hanafuda_app.commands.replay",
    "hanafuda_app.reports": "hanafuda_app.commands.common.exit_status",
    "hanafuda_app.reviewing": "hanafuda_app.commands.review",
    "hanafuda_app.screen": "hanafuda_app.terminal.screen",
    "hanafuda_app.sweeping": "hanafuda_app.commands.sweep",
    "hanafuda_app.typeset": "hanafuda_app.terminal.typeset",
    "hanafuda_app.verdicts": "hanafuda_app.terminal.review_pages",
    "hanafuda_app.web.guard": "hanafuda_app.web.security",
    "hanafuda_app.web.offer": "hanafuda_app.web.catalogue",
    "hanafuda_app.web.positions": "hanafuda_app.web.messages",
    "hanafuda_app.web.requests": "hanafuda_app.web.messages",
    "hanafuda_app.web.reviews": "hanafuda_app.web.review_steps",
    "hanafuda_app.web.thinking": "hanafuda_app.web.agent_pool",
}
_OLD_MODULES = {old.partition(":")[0] for old in MOVED}


def _moved_name(module: str, name: str) -> Any:
    if f"{module}:{name}" not in MOVED:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return pkgutil.resolve_name(MOVED[f"{module}:{name}"])


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = functools.partial(_moved_name, self.name)
        if self.name not in MOVED:
            super().exec_module(module)
            return
        members = vars(importlib.import_module(MOVED[self.name]))
        vars(module).update({name: value for name, value in members.items() if not name.startswith("__")})


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in _OLD_MODULES:
            return None
        spec = ModuleSpec(name, None, is_package=True) if name in MOVED else PathFinder.find_spec(name, path)
        if spec:
            spec.loader = _Loader(name, spec.origin or "")
        return spec


sys.meta_path.insert(0, _Finder())
