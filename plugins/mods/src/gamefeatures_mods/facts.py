"""What a player is told of each mod. None of a mod's code runs for it."""

import msgspec

from gamefeatures import Engine
from gamefeatures.modding import mod_places, mod_problem
from gamefeatures_mods.candidates import Candidate
from gamefeatures_mods.finding import all_candidates, newest
from gamefeatures_mods.needs import Needs, version_of


class ModFacts(msgspec.Struct, frozen=True):
    """What is known of one mod without running it. `mods list` prints one in each row."""

    name: str
    """The name of the mod's feature, by which it is switched on and off."""
    version: str
    """The version of the mod. If several are present, this is the one that is used."""
    title: str
    """The title in its manifest, or its name if that cannot be read."""
    authors: tuple[str, ...]
    """The authors that its manifest credits."""
    code: bool
    """Whether the mod can run code. If so, it can do all that a program can."""
    problem: str | None
    """Why it cannot start, or None. A failure that shows only in play is in `game.skipped`."""
    description: str = ""
    """The description in its manifest, which may be empty."""
    dropped: str = ""
    """The path of its file or folder in the drop-in folder. It is empty for a locked mod."""


def list_mods(engine: Engine) -> list[ModFacts]:
    """Look for an engine's mods again, and return them sorted by name."""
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
