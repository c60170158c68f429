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
    version: str
    requires: tuple[str, ...] = ()
    only_shows: bool = False
    """Whether it is cosmetic or runs only on clients, so that a machine can do without it."""
    distribution: str = ""

    def needed(self) -> Needed:
        """Return it as a machine that lacks it would ask for it."""
        return Needed(self.name, self.version, self.distribution, self.only_shows)


class GameFacts(Struct, frozen=True, kw_only=True):
    """What a saved game was made of, and how far it had come."""

    map: str
    """Its id; or of a loose map, only the file's name."""
    start: str
    experience: str
    experience_source: str
    features: tuple[SavedFeature, ...]
    switches: dict[str, bool]
    missing: dict[str, bool]
    """The features that it went on without, each with whether the user had switched it on."""
    order: tuple[str, ...] = ()
    options: dict[str, str]
    """Those of its URL that are settings, and that any machine may share."""
    settings: dict[str, str]
    """Those of the project file, in the same form."""
    seed: int
    tick_rate: Annotated[int, Meta(ge=1, le=2**53)]
    ticks: Count
    travels: Count


class SavedGame(Struct):
    """What `capture_game` returns and `resume_game` takes. msgspec can store it."""

    facts: GameFacts
    world: SavedWorld
    remembered: dict[str, SavedWorld]
    """The worlds that the players have left, by map and experience."""

    @property
    def parked(self) -> list[str]:
        """The features whose state waits for them."""
        names = {n for each in (self.world, *self.remembered.values()) for n in each.parked}
        return sorted(each.removeprefix(FEATURE) for each in names if each.startswith(FEATURE))

    def without_parked(self, feature: str) -> "SavedGame":
        """Return it with no trace of a feature that it does not have."""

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
    """Return a game as plain data, with each thing that this lacks and the feature at fault.

    Call it between ticks: see `game.after_tick`. Later play does not change the result.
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
    """Return the URL's `feature.setting` options that no save holds, but for passwords."""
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
