"""Abilities: what an actor can do."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, get_args

import msgspec

from gamefeatures.abilities.amounts import AttributeName, Extent, FromCaller, check_extent
from gamefeatures.abilities.attributes import AttributeChanged
from gamefeatures.abilities.outcomes import Outcome
from gamefeatures.abilities.waits import Wait, first_of
from gamefeatures.kernel.base.errors import DataError, GameFeaturesError, check_choice
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.decode import Refers
from gamefeatures.kernel.data.prototypes import Declarable
from gamefeatures.kernel.data.tags import Tag, as_tags, check_tag
from gamefeatures.kernel.world.actor import Actor

if TYPE_CHECKING:
    from gamefeatures.abilities.active_effects import ActiveEffect
    from gamefeatures.abilities.effects import Effect
    from gamefeatures.abilities.grants import Grant
    from gamefeatures.abilities.handle import Abilities
    from gamefeatures.abilities.runs import Run
    from gamefeatures.game.world import World

T = TypeVar("T")

Policy = Literal["on_press", "while_held", "on_spawn"]
Group = Literal["independent", "replaceable", "blocking"]
EffectId = Annotated[str, Refers("effects")]


class Cost(Declarable):
    """A price that is not an attribute, such as ammunition. Subclass it as a dataclass."""

    name: str = ""
    """The word that a refusal uses for what is lacking, as in "Not enough ammo"."""

    def can_pay(self, ability: Ability) -> bool:
        """Return whether `pay` would work. It must change nothing."""
        return True

    def pay(self, ability: Ability) -> None:
        """Take the price. It is called when the ability commits, if `can_pay` was true."""


class Relationship(msgspec.Struct, frozen=True):
    """Rules between abilities that know nothing of each other, as pawn data lists them."""

    tag: Tag
    """The rules are added to each ability that has this tag."""
    blocks: tuple[Tag, ...] = ()
    """Added to the `blocks` of those abilities."""
    cancels: tuple[Tag, ...] = ()
    """Added to the `cancels` of those abilities."""
    blocked_by: tuple[Tag, ...] = ()
    """Added to the `blocked_by` of those abilities."""
    requires: tuple[Tag, ...] = ()
    """Added to the `requires` of those abilities."""


class Ability(Declarable):
    """Something that an actor can do. Subclass it as a dataclass, and write `run`.

    A data file may set each class field below.
    """

    name: str = ""
    """A name for `abilities.start` and `abilities.stop`, besides the name of its class."""
    level: Annotated[int, msgspec.Meta(ge=1)] = 1
    """Picks the entry of each `ByLevel` table in its cost, cooldown and effects."""
    input: Tag | None = None
    """The input tag that starts it."""
    policy: Policy = "on_press"
    """When the ability tries to start.

    With "on_press", it tries at each press of its input. With "while_held", it tries in every tick
    while that is held. With "on_spawn", it starts whenever the player gets a pawn, and when it is
    granted to a living pawn.
    """
    started_by: type | None = None
    """A class of event that starts the ability, if `accepts` is true of the event."""
    stopped_by: type | None = None
    """A class of event that cancels the ability, if `accepts` is true of the event."""
    tags: tuple[Tag, ...] = ()
    """Tags that describe it. Other abilities' `blocks` and `cancels` match these and `grants`."""
    grants: tuple[Tag, ...] = ()
    """Tags that the actor holds while the ability runs."""
    blocked_by: tuple[Tag, ...] = ()
    """It cannot start while the actor has any of these tags."""
    requires: tuple[Tag, ...] = ()
    """It can start only while the actor has all of these tags."""
    blocks: tuple[Tag, ...] = ()
    """While it runs, abilities with these tags cannot start."""
    cancels: tuple[Tag, ...] = ()
    """When it starts, running abilities with these tags are cancelled."""
    group: Group = "independent"
    """How it gets along with the actor's other running abilities.

    An "independent" one ignores groups. Of the others, only one runs at a time: a "replaceable" one
    is cancelled by the next, and a "blocking" one keeps the next from starting.
    """
    cost: Mapping[AttributeName, Extent] = MappingProxyType({})
    """The amount that each start takes from the base of each attribute. It may leave exactly 0."""
    custom_costs: tuple[Cost, ...] = ()
    """Prices that are not attributes, such as ammunition."""
    cooldown: Extent = 0.0
    """Seconds until it can start again, counted from when it pays."""
    cooldown_tag: Tag | None = None
    """The tag that the actor holds during the cooldown. By default, `Cooldown.<name>`.

    Abilities with the same tag share a cooldown.
    """
    applies: tuple[EffectId, ...] = ()
    """The ids of effects that its own actor gets when it pays."""
    commit_on_start: bool = True
    """If false, nothing is paid until `run` calls `commit`."""
    survives_death: bool = False
    """Whether it runs on, and can start, without a pawn. It must be granted to a player's state."""
    predicted: bool = False
    """Whether a client also calls `run`, ahead of the server. If not, it predicts the start."""

    _settable_ = (
        *("name", "level", "input", "policy", "started_by", "stopped_by", "tags", "grants"),
        *("blocked_by", "requires", "blocks", "cancels", "group", "cost", "custom_costs"),
        *("cooldown", "cooldown_tag", "applies", "commit_on_start", "survives_death"),
        "predicted",
    )
    _grant_: Grant | None = None

    def run(self, scope: Scope) -> Awaitable[None] | None:
        """Do what the ability does. It may be `async`.

        The ability ends when this returns or is cancelled. Either way, `scope` then closes.
        """
        return None

    def accepts(self, event: Any) -> bool:
        """Return whether an event is for this ability: by default, unless it is for another actor.

        An event is for the actor in its `target`, or else in its `actor`.
        """
        subject = getattr(event, "target", getattr(event, "actor", None))
        ours = self.actor, self._granted_().system.actor
        return not isinstance(subject, Actor) or subject in ours

    @property
    def actor(self) -> Actor:
        """The current pawn. While a player has none, it is the player's state."""
        return self.abilities.actor

    @property
    def abilities(self) -> Abilities:
        """The abilities of `actor`, this one among them."""
        return self._granted_().system.front.handle

    @property
    def world(self) -> World:
        """The world of `actor`."""
        return self._granted_().system.actor.world

    @property
    def running(self) -> bool:
        """Whether the ability has started and not yet ended."""
        return self._grant_ is not None and self._grant_.run is not None

    @property
    def trigger(self) -> Any:
        """The event that started this run, or None."""
        return self._run_().trigger

    def commit(self) -> Outcome:
        """Check cost and cooldown again, then pay and start the cooldown. A run pays only once."""
        return self._granted_().commit(self._run_())

    def apply(
        self, effect: Effect | str, target: Actor | None = None, **amounts: float
    ) -> ActiveEffect | None:
        """Apply an effect, or the file with this id, to `target` or else to the ability's actor.

        It comes from this actor, at the ability's `level`, and may outlive the ability. Return None
        if tags or immunity keep it out.
        """
        scope = self._granted_().scope.feature.scope
        abilities = self.abilities.of(target or self.actor)
        return abilities.apply(scope, effect, source=self.actor, level=self.level, amounts=amounts)

    def wait(self, seconds: float) -> Wait[None]:
        """Await some seconds of game time. Waits that follow each other do not drift."""
        return self._run_().sleep(seconds)

    def pressed(self, tag: str | None = None) -> Wait[None]:
        """Await the next press of an input tag: by default, the ability's own."""
        return self._run_().next_input(tag, pressed=True)

    def released(self, tag: str | None = None) -> Wait[None]:
        """Await the release of an input tag. Returns at once if that has happened in this run."""
        return self._run_().next_input(tag, pressed=False)

    def next_event(self, event_type: type[T], where: Callable[[T], bool] | None = None) -> Wait[T]:
        """Await an event for which `where`, or else `accepts`, is true, and return it."""
        wanted = where or self.accepts

        def arm(scope: Scope, resume: Callable[[T], None]) -> None:
            self.world.on(scope, event_type, lambda event: resume(event) if wanted(event) else None)

        return Wait(arm)

    def until_tag(self, tag: str, *, present: bool = True) -> Wait[None]:
        """Await the actor having a tag, or not having it. Returns at once if that is so."""
        system, tag = self._granted_().system, check_tag(tag)

        def arm(scope: Scope, resume: Callable[[None], None]) -> None:
            def check() -> None:
                if system.has_tag(tag) == present:
                    resume(None)

            system.tag_listeners.add(scope, check, tag)
            check()

        return Wait(arm)

    def next_change(self, attribute: str) -> Wait[AttributeChanged]:
        """Await a change of one of the actor's attributes, and return it."""
        system = self._granted_().system
        return Wait(lambda scope, resume: system.attributes.listen(scope, attribute, resume))

    def first(self, *waits: Wait[Any]) -> Wait[tuple[int, Any]]:
        """Await the first of several waits, and return its position and its result."""
        return first_of(waits)

    def _validate_(self) -> None:
        for key, choices in (("policy", Policy), ("group", Group)):
            check_choice(key, getattr(self, key), get_args(choices))
        check_tags(
            self.tags, self.grants, self.blocks, self.cancels, self.blocked_by, self.requires
        )
        costs = (("cost", each) for each in self.cost.values())
        for key, amount in (("cooldown", self.cooldown), *costs):
            check_extent(amount, key)
            if isinstance(amount, FromCaller) and amount.default is None:
                raise DataError(f"`{key}` has no caller to take an amount from.")

    def _granted_(self) -> Grant:
        if self._grant_ is None:
            raise GameFeaturesError(f"This {type(self).__name__} has not been granted to an actor.")
        return self._grant_

    def _run_(self) -> Run:
        run = self._granted_().latest_run
        if run is None:
            raise GameFeaturesError(f"{type(self).__name__} can only do this inside its `run`.")
        return run


@dataclass(frozen=True)
class AbilityRefused:
    """The event sent when a press, an event or `start` fails to start an ability."""

    actor: Actor
    """The actor that tried to start it."""
    ability: Ability
    """The ability that did not start."""
    outcome: Outcome
    """The reason. `str(outcome)` is a sentence for the player."""


def is_granted(ability: Ability) -> bool:
    return ability._grant_ is not None and not ability._grant_.scope.closed


def set_grant(ability: Ability, grant: Grant) -> None:
    ability._grant_ = grant


def check_options(ability: Ability) -> None:
    ability._validate_()


def check_grantable(ability: Ability) -> None:
    if not isinstance(ability, Ability):
        raise GameFeaturesError(f"Expected an instance of an Ability subclass, got {ability!r}.")
    if is_granted(ability):
        name = type(ability).__name__
        raise GameFeaturesError(f"This {name} is already granted. Each grant needs its own.")
    check_options(ability)


def check_tags(*fields: Iterable[str]) -> None:
    for tags in fields:
        for tag in as_tags(tags):
            check_tag(tag)
