"""All that one actor can do."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

from gamefeatures.abilities.ability import Ability, Outcome
from gamefeatures.abilities.grants import Grant
from gamefeatures.abilities.input import InputFrame
from gamefeatures.abilities.sets import AbilitySet
from gamefeatures.basics.errors import NotFoundError, did_you_mean
from gamefeatures.basics.prototypes import copier
from gamefeatures.basics.scope import Scope
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import PLAYING

A = TypeVar("A", bound=Ability)


class Abilities:
    """An actor's abilities. A possessed pawn's include those granted to its player's state."""

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self._grants: dict[int, Grant] = {}
        self._needs_pawn = False
        # While a player has a pawn, the state's system and the pawn's point at each other.
        self._pawn: Abilities | None = None
        self._state: Abilities | None = None
        self._awaiting_play = False

    @classmethod
    def of(cls, actor: Actor) -> Abilities:
        """Return the abilities of any actor. For a pawn this is `pawn.abilities`."""
        if actor._abilities is None:
            actor._abilities = cls(actor)
        system: Abilities = actor._abilities
        return system

    def grant(self, scope: Scope, ability: A, *, input: str | None = None) -> A:
        """Give an ability until `scope` or the actor ends, which also cancels it. Returns it."""
        grant = Grant(self, ability, getattr(ability, "input", None) if input is None else input)
        grant.scope = scope.child(until=self.actor.scope)
        what = f"{grant.name} on {type(self.actor).__name__}"
        grant.scope._record("ability", what, lambda: self._grants.pop(id(grant)))
        self._grants[id(grant)] = ability._grant = grant
        if input is not None:
            ability.input = input
        if ability.policy == "on_spawn":
            self._front._start_when_in_play([grant])
        self.actor.world._raise_if_strict()
        return ability

    def grant_set(self, scope: Scope, ability_set: AbilitySet | str) -> None:
        """Give all of a set, or of the file with this id. If part of it fails, none is given."""
        if isinstance(ability_set, str):
            ability_set = self.actor.world.data(ability_set, AbilitySet)
        whole = scope.child(until=self.actor.scope)
        try:
            for ability in ability_set.abilities:
                self.grant(whole, copier(ability)())
        except BaseException:
            whole.close()
            raise

    def start(self, name: str | type[Ability]) -> Outcome:
        """Start an ability by name, input tag or class. A refusal is returned with its reason."""
        outcomes = [grant.start() for grant in self._named(name)]
        self.actor.world._raise_if_strict()
        return next(filter(None, outcomes), outcomes[0])

    def can_start(self, name: str | type[Ability]) -> Outcome:
        """Return what `start` would, and change nothing."""
        outcomes = [grant.check() for grant in self._named(name)]
        return next(filter(None, outcomes), outcomes[0])

    def stop(self, name: str | type[Ability]) -> None:
        """Cancel an ability if it is running."""
        for grant in self._named(name):
            grant.stop()
        self.actor.world._raise_if_strict()

    def __iter__(self) -> Iterator[Ability]:
        return iter([grant.ability for grant in self._all_grants()])

    def __contains__(self, name: str | type[Ability]) -> bool:
        return any(grant.answers_to(name) for grant in self._all_grants())

    @property
    def _front(self) -> Abilities:
        """The system of the actor that acts: the pawn's, if this is a player's state with one."""
        return self._pawn or self

    @property
    def _embodied(self) -> bool:
        return self._front.actor.alive and not (self._needs_pawn and self._pawn is None)

    def _all_grants(self) -> list[Grant]:
        front = self._front
        return [*front._grants.values(), *(front._state._grants.values() if front._state else ())]

    def _named(self, name: str | type[Ability]) -> list[Grant]:
        grants = self._all_grants()
        if found := [grant for grant in grants if grant.answers_to(name)]:
            return found
        name = name if isinstance(name, str) else name.__name__
        hint = did_you_mean(name, (grant.name for grant in grants))
        raise NotFoundError(f'{self.actor!r} has no ability "{name}".{hint}')

    def _has_tag(self, tag: str) -> bool:
        front = self._front
        return front.actor.tags.has(tag) or bool(front._state and front._state.actor.tags.has(tag))

    def _link(self, pawn: Abilities | None) -> None:
        """Make this player's state act through a pawn, or through none."""
        if self._pawn is not None:
            self._pawn._state = None
        self._pawn = pawn
        if pawn is not None:
            pawn._state = self
        for grant in list(self._grants.values()):
            if grant.run is not None:
                grant.run.grant_tags()
        if pawn is not None:
            pawn._start_when_in_play(self._all_grants())

    def _stop_for_death(self) -> None:
        running = [grant.run for grant in self._all_grants() if not grant.ability.survives_death]
        for run in filter(None, reversed(running)):
            run.end()

    def _start_when_in_play(self, grants: list[Grant]) -> None:
        if self.actor._phase >= PLAYING and not self._awaiting_play:
            for grant in grants:
                if grant.ability.policy == "on_spawn" and self._embodied:
                    grant.start()
        elif not self._awaiting_play:
            self._awaiting_play = True
            self.actor._once_playing = (*self.actor._once_playing, self._enter_play)

    def _enter_play(self) -> None:
        self._awaiting_play = False
        self._start_when_in_play(self._all_grants())

    def _handle(self, frame: InputFrame) -> None:
        """Apply one tick's input: held, pressed, start, released."""
        grants = [grant for grant in self._all_grants() if grant.input is not None]
        # A tag that is held again was released before it was pressed.
        self._tell_released(grants, [tag for tag in frame.released if tag in frame.held])
        starting = []
        for grant in grants:
            policy, pressed = grant.ability.policy, grant.input in frame.pressed
            if grant.run is not None:
                if pressed:
                    grant.run.hear_press()
            elif (pressed and policy != "on_spawn") or (
                policy == "while_held" and grant.input in frame.held
            ):
                starting.append((grant, pressed))
        for grant, pressed in starting:
            grant.start(repeating=not pressed)
        self._tell_released(grants, [tag for tag in frame.released if tag not in frame.held])

    def _tell_released(self, grants: list[Grant], tags: list[str]) -> None:
        for grant in grants if tags else ():
            if grant.run is not None and grant.input in tags:
                grant.run.hear_release()
