"""Weapons as data, and the component that carries them."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from gamefeatures import Abilities, Component, Refers, Scope, Tag, replicated

Count = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0, le=1e9)]


@dataclass(frozen=True, kw_only=True)
class Weapon:
    """A file under `weapons/`."""

    name: str
    damage: Amount
    magazine: Count
    reserve: Count
    interval: Amount
    """Seconds from one shot to the next."""
    reload_seconds: Amount
    range: Amount
    pellets: Annotated[int, Meta(ge=1)] = 1
    fan_degrees: Amount = 0.0
    """The angle over which the pellets are spaced."""
    tags: tuple[Tag, ...] = ()
    """Held, like the ability sets, while the weapon is in hand."""
    ability_sets: tuple[Annotated[str, Refers("ability_sets")], ...] = ()


@dataclass
class Equipment(Component):
    """Weapons in slots, counted from 1, each with its own rounds."""

    weapons: tuple[Annotated[str, Refers("weapons")], ...] = replicated(())
    slot: int = replicated(1)
    # Rounds are counted as what is gone, so a patch to a weapon's capacity needs no repair here.
    fired: dict[int, int] = replicated({}, to="owner")
    drawn: dict[int, int] = replicated({}, to="owner")

    def __post_init__(self) -> None:
        if not 1 <= self.slot <= len(self.weapons):
            raise ValueError(f"there is no weapon in slot {self.slot} of {len(self.weapons)}")

    def begin_play(self, scope: Scope) -> None:
        self._scope = scope
        self._in_hand = scope.child()
        self._take_up()

    @property
    def weapon(self) -> Weapon:
        """The weapon in hand."""
        return self.world.data(self.weapons[self.slot - 1], Weapon)

    @property
    def loaded(self) -> int:
        """Rounds in its magazine."""
        return max(0, self.weapon.magazine - self.fired.get(self.slot, 0))

    @property
    def reserve(self) -> int:
        """Rounds left to reload it with."""
        return max(0, self.weapon.reserve - self.drawn.get(self.slot, 0))

    def select(self, slot: int) -> None:
        """Take the weapon in a slot, which interrupts the one in hand. An empty slot is ignored."""
        if slot != self.slot and 1 <= slot <= len(self.weapons):
            self.slot = slot
            self._take_up()

    def spend(self, rounds: int) -> None:
        """Take rounds out of the magazine."""
        self.fired[self.slot] = self.weapon.magazine - max(0, self.loaded - rounds)

    def refill(self) -> None:
        """Move as many rounds as fit from the reserve to the magazine."""
        moved = min(self.weapon.magazine - self.loaded, self.reserve)
        self.fired[self.slot] = self.weapon.magazine - self.loaded - moved
        self.drawn[self.slot] = self.drawn.get(self.slot, 0) + moved

    def _take_up(self) -> None:
        self._in_hand.close()
        self._in_hand = self._scope.child()
        for tag in self.weapon.tags:
            self.actor.tags.add(self._in_hand, tag)
        for ability_set in self.weapon.ability_sets:
            Abilities.of(self.actor).grant_set(self._in_hand, ability_set)
