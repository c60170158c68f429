"""What a player is told of each mod. None of a mod's code runs for it."""

import msgspec

from gamefeatures import Engine
from gamefeatures.modding import mod_places, mod_problem
from gamefeatures_mods.candidates import Candidate
from gamefeatures_mods.finding import all_candidates, newest
from gamefeatures_mods.needs import Needs, version_of


class ModFacts(msgspec.Struct, frozen=True):
    """One row of `mods list`."""

    name: str
    version: str
    title: str
    authors: tuple[str, ...]
    code: bool
    """Whether it can run any. If so, it can do all that a program can."""
    problem: str | None
    """Why it cannot start. What only running it would show is in `game.skipped`."""
    description: str = ""
    dropped: str = ""
    """Its file or folder in the drop-in folder. Empty for a locked mod."""


def list_mods(engine: Engine) -> list[ModFacts]:
    """Look for an engine's mods afresh, and return them by name."""
    engine.features.refresh()
    chosen = newest(all_candidates(mod_places(engine)))
    needs = Needs(chosen.values())
    return [_facts(engine, name, chosen[name], needs) for name in sorted(chosen) if name[0] != "/"]


def _facts(engine: Engine, name: str, candidate: Candidate, needs: Needs) -> ModFacts:
    problem = candidate.problem or mod_problem(engine, name) or needs.problem(candidate)
    facts = ModFacts(
        name=name,
        version=version_of(candidate),
        title=name,
        authors=(),
        code=needs.has_code(candidate),
        problem=problem or None,
        dropped="" if candidate.is_locked else str(candidate.place),
    )
    if name not in engine.features or not (feature := engine.features[name]).is_mod:
        return facts
    return msgspec.structs.replace(
        facts, title=feature.title, authors=feature.credits.authors, description=feature.description
    )
