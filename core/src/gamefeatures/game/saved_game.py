"""A whole game as plain data. Saved games store it by these names, so rename none."""

from collections.abc import Collection, Mapping
from typing import Annotated

from msgspec import Meta, Struct

from gamefeatures.experiences.needs import Needed
from gamefeatures.experiences.plan import Plan
from gamefeatures.experiences.setup import is_shareable
from gamefeatures.experiences.url_options import EXPERIENCE, PLAYER_NAME, option_patches
from gamefeatures.game.game import Game, session_of
from gamefeatures.game.travel import arrive
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.data.patches import SETTINGS, setting_text
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.state.capture import Capture
from gamefeatures.maps.urls import is_password
from gamefeatures.memory.losses import losses
from gamefeatures.memory.parking import FEATURE, SavedWorld
from gamefeatures.memory.pieces import is_empty, split

Count = Annotated[int, Meta(ge=0, le=2**53)]


class SavedFeature(Struct, frozen=True, omit_defaults=True):
    """One feature of a saved game."""

    name: str
    """The feature's name, as `engine.features` knows it."""
    version: str
    """Its version when the game was saved."""
    requires: tuple[str, ...] = ()
    """The names of the features that it required. Without one of them, it is left out too."""
    only_shows: bool = False
    """Whether it is cosmetic or runs only on clients, so that a machine can do without it."""
    distribution: str = ""
    """The name of the distribution that holds it, if that is not the feature's own."""

    def needed(self) -> Needed:
        """Return the `Needed` that says what to install."""
        return Needed(self.name, self.version, self.distribution, self.only_shows)


class GameFacts(Struct, frozen=True, kw_only=True):
    """What a saved game was made of, and how far it had come."""

    map: str
    """The map's id. For a loose map, only the name of its file."""
    map_title: str = ""
    """The map's title, untranslated. Empty if it has none."""
    start: str
    """The name of the player start that the URL chose with `#`."""
    experience: str
    """The id of the experience that was played."""
    experience_source: str
    """Who chose the experience, in the words of `Game.experience_source`."""
    features: tuple[SavedFeature, ...]
    """The features that were active."""
    switches: dict[str, bool]
    """The features that the user had named, each with True if it was enabled."""
    missing: dict[str, bool]
    """The absent features that it was loaded without, each with True if it was enabled."""
    order: tuple[str, ...] = ()
    """The project's `order`: the features that go in as late as they can."""
    options: dict[str, str]
    """The options of its URL that any machine may share. Passwords and addresses are left out."""
    settings: dict[str, str]
    """The project file's settings, as text by `feature.key`."""
    seed: int
    """The seed with which the game was opened."""
    tick_rate: Annotated[int, Meta(ge=1, le=2**53)]
    """Ticks in a second of game time. Only an engine with the same rate can load it."""
    ticks: Count
    """How many ticks had run, in all the game's worlds."""
    travels: Count
    """How many times the game had moved to a new world."""


class SavedGame(Struct):
    """What `capture_game` returns and `resume_game` takes. msgspec can store it."""

    facts: GameFacts
    """What the game was made of. A menu can show these without reading the state."""
    world: SavedWorld
    """The world that the players were in."""
    remembered: dict[str, SavedWorld]
    """The worlds that the players have left, by map and experience."""

    @property
    def parked(self) -> list[str]:
        """The names of the absent features whose state is kept for their return."""
        names = {n for each in (self.world, *self.remembered.values()) for n in each.parked}
        return sorted(each.removeprefix(FEATURE) for each in names if each.startswith(FEATURE))

    def without_parked(self, feature: str) -> "SavedGame":
        """Return a copy without the parked state of a feature."""

        def cleared(world: SavedWorld) -> SavedWorld:
            parked = {
                name: [rest for e in pieces if not is_empty(rest := split(e, feature=feature)[1])]
                for name, pieces in world.parked.items()
                if name != FEATURE + feature
            }
            state = split(world.state, feature=feature)[1]
            return SavedWorld(state, {name: each for name, each in parked.items() if each})

        remembered = {key: cleared(each) for key, each in self.remembered.items()}
        return SavedGame(self.facts, cleared(self.world), remembered)


def capture_game(game: Game) -> tuple[SavedGame, list[tuple[str, str]]]:
    """Return a game as plain data, and a list of what could not be saved.

    Each entry of the list is a feature's name and a sentence about what is lost. Call this between
    ticks: see `game.after_tick`. Later play does not change the result.
    """
    session = session_of(game)
    session.check_open()
    if game.ended:
        arrive(session)  # No more time will pass on a transition map.
    runner, registry, plan = session.runner, session.features, session.runner.plan
    if not game.world.authority:
        raise GameFeaturesError("Only the server can save a game that is played over a network.")
    if plan is None or not session.opening.done or session.destination is not None:
        raise GameFeaturesError("A game cannot be saved while it is opening or travelling.")
    sides = runner.active.wanted.sides()
    facts = GameFacts(
        map=plan.map.shared_id,
        map_title=plan.map.data.title[:200],
        start=plan.url.start,
        experience=plan.experience,
        experience_source=plan.source,
        features=tuple(
            SavedFeature(
                each.name,
                each.version,
                tuple(each.requires),
                side == "client" or each.cosmetic,
                each.distribution,
            )
            for each, side in sides.items()
        ),
        switches=game.switches,
        order=tuple(plan.order),
        missing={n: on for n, on in plan.choices.missing.items() if n not in game.features},
        options=shareable_options(plan.url.options, sides, registry),
        settings=project_settings(plan, registry),
        seed=game.seed,
        tick_rate=game.engine.tick_rate,
        ticks=game.ticks,
        travels=session.travels,
    )
    capture = Capture(runner.kernel, False, "elsewhere")
    world = SavedWorld(runner.parking.capture(capture), dict(runner.parking.pieces))
    lost = [*dict.fromkeys(losses(runner.kernel, capture))]
    return SavedGame(facts, world, dict(session.remembered)), lost


def shareable_options(
    options: Mapping[str, str], features: Collection[FeatureRecord], registry: FeatureRegistry
) -> dict[str, str]:
    """Leave out what is one machine's own, such as a password or an address to listen on."""

    def is_fit(name: str, text: str) -> bool:
        patches = option_patches(registry, {name: text}, features, typed=())
        is_setting = any(is_shareable(each, registry) for each in patches)
        return is_setting or name in (EXPERIENCE, PLAYER_NAME)

    return {name: text for name, text in options.items() if is_fit(name, text)}


def personal_options(game: Game) -> dict[str, str]:
    """Return the URL's settings that are this machine's own, such as those of a `client` feature.

    No save holds them, so pass them on when loading one. Passwords are left out.
    """
    registry = session_of(game).features
    return {
        name: text
        for name, text in game.url.options.items()
        for patch in option_patches(registry, {name: text}, (), typed=())
        if not (is_shareable(patch, registry) or is_password(name))
    }


def project_settings(plan: Plan, registry: FeatureRegistry) -> dict[str, str]:
    patches = (e for e in plan.users_overrides if e.target.endswith(f"/{SETTINGS}"))
    return {
        f"{patch.target.partition('/')[0]}.{key}".casefold(): setting_text(value)
        for patch in patches
        if is_shareable(patch, registry)
        for key, value in patch.values.items()
        if not isinstance(value, Mapping)  # An operation is balance, and today's holds.
    }
