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
    """What a refusal says there is not enough of."""

    def can_pay(self, ability: Ability) -> bool:
        """Return whether `pay` would work. It must change nothing."""
        return True

    def pay(self, ability: Ability) -> None:
        """Take the price."""


class Relationship(msgspec.Struct, frozen=True):
    """Rules that pawn data adds to every ability with `tag`, so that none need know the rest."""

    tag: Tag
    blocks: tuple[Tag, ...] = ()
    cancels: tuple[Tag, ...] = ()
    blocked_by: tuple[Tag, ...] = ()
    requires: tuple[Tag, ...] = ()


class Ability(Declarable):
    """Something that an actor can do. Subclass it as a dataclass, and write `run`.

    A data file may set each class field below.
    """

    name: str = ""
    """What `abilities.start` knows it by, besides its class's name."""
    level: Annotated[int, msgspec.Meta(ge=1)] = 1
    input: Tag | None = None
    """The input tag that starts it."""
    policy: Policy = "on_press"
    started_by: type | None = None
    """A class of event that starts it. See `accepts`."""
    stopped_by: type | None = None
    tags: tuple[Tag, ...] = ()
    """What the ability is. Others' `blocks` and `cancels` match these, and `grants`."""
    grants: tuple[Tag, ...] = ()
    """Tags that the actor holds while the ability runs."""
    blocked_by: tuple[Tag, ...] = ()
    requires: tuple[Tag, ...] = ()
    blocks: tuple[Tag, ...] = ()
    """Abilities that cannot start while this one runs."""
    cancels: tuple[Tag, ...] = ()
    """Abilities that are cancelled when this one starts."""
    group: Group = "independent"
    cost: Mapping[AttributeName, Extent] = MappingProxyType({})
    custom_costs: tuple[Cost, ...] = ()
    cooldown: Extent = 0.0
    cooldown_tag: Tag | None = None
    """Held during the cooldown, so sharing one shares that. By default `Cooldown.<name>`."""
    applies: tuple[EffectId, ...] = ()
    """Effects for its own actor, applied when it commits."""
    commit_on_start: bool = True
    """If false, nothing is paid until `run` calls `commit`."""
    survives_death: bool = False
    """Whether a grant to a player's state goes on running, and can start, without a pawn."""
    predicted: bool = False
    """Whether a client also calls `run`, ahead of the server. Else it predicts only the start."""

    _settable_ = (
        *("name", "level", "input", "policy", "started_by", "stopped_by", "tags", "grants"),
        *("blocked_by", "requires", "blocks", "cancels", "group", "cost", "custom_costs"),
        *("cooldown", "cooldown_tag", "applies", "commit_on_start", "survives_death"),
        "predicted",
    )
    _grant_: Grant | None = None

    def run(self, scope: Scope) -> Awaitable[None] | None:
        """Do it. May be `async`. The ability ends, and `scope` closes, when this returns."""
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
        """Pay the costs and start the cooldown, if they allow it. A run pays only once."""
        return self._granted_().commit(self._run_())

    def apply(
        self, effect: Effect | str, target: Actor | None = None, **amounts: float
    ) -> ActiveEffect | None:
        """Apply an effect, from this actor and at this level. It may outlive the ability."""
        scope = self._granted_().scope.feature.scope
        abilities = self.abilities.of(target or self.actor)
        return abilities.apply(scope, effect, source=self.actor, level=self.level, amounts=amounts)

    def wait(self, seconds: float) -> Wait[None]:
        """Await game time. Waits that follow each other do not drift."""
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
    ability: Ability
    outcome: Outcome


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
