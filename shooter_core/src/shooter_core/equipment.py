"""The weapons that an actor carries."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from gamefeatures import (
    Abilities,
    Actor,
    ActorTemplate,
    Component,
    DataChanged,
    DataError,
    Restored,
    Scope,
    World,
    WorldAction,
    normal_name,
    replicated,
)
from shooter_core.field_types import Side
from shooter_core.weapon import Weapon, WeaponId

_COOLING_SECONDS = 0.4


@dataclass
class Equipment(Component):
    """The weapons that an actor carries: in slots, counted from 1, each with its own rounds."""

    on_clients = "owner"

    weapons: tuple[WeaponId, ...] = replicated(())
    """The ids of the weapons that it starts with. Those that it is given take later slots."""
    _: KW_ONLY
    slot: int = replicated(1)
    """The slot in hand. Change it with `select`."""
    given: tuple[str, ...] = replicated(())
    """The weapons that `give` has added. Only read it."""
    # Rounds are counted as what is gone, so a patch to a weapon's capacity needs no repair here.
    _fired: dict[str, int] = replicated({}, to="owner")
    _drawn: dict[str, int] = replicated({}, to="owner")
    _heat: float = replicated(0.0, to="owner")
    """How far sustained fire has come, from 0 to 1. It starts to cool at `_hot_until`."""
    _hot_until: float = replicated(0.0, to="owner")

    def __post_init__(self) -> None:
        self.weapons = tuple(map(_plain_id, self.weapons))
        if not 1 <= self.slot <= len(self.weapons):
            raise DataError(f"There is no weapon in slot {self.slot} of {len(self.weapons)}.")

    def initialize(self) -> None:
        self._givers: dict[str, list[Scope]] = {}
        self._in_hand: Scope | None = None
        self._scope: Scope | None = None
        self._taken = ""

    def begin_play(self, scope: Scope) -> None:
        self._scope = scope
        if self.world.authority:
            self._match_givers()
            self.world.on(scope, Restored, lambda _: self._match_givers())
        else:
            self.world.every(scope, 0.05, self._follow_slot)
        self._take_up()

    @property
    def carried(self) -> tuple[str, ...]:
        """The id of the weapon in each slot."""
        return self.weapons + self.given

    @property
    def held(self) -> str:
        """The id of the weapon in hand."""
        carried = self.carried
        # A client may hear that a weapon is gone before it hears of the new slot.
        return carried[self.slot - 1] if self.slot <= len(carried) else carried[0]

    @property
    def weapon(self) -> Weapon:
        """The weapon in hand."""
        return self.world.data(self.held, Weapon)

    @property
    def loaded(self) -> int:
        """The rounds in the magazine of the weapon in hand."""
        return self._rounds(self.held)[0]

    @property
    def reserve(self) -> int:
        """The rounds that are left to reload the weapon in hand."""
        return self._rounds(self.held)[1]

    @property
    def spread(self) -> float:
        """The angle, in degrees, within which the next shot strays."""
        weapon = self.weapon
        degrees = weapon.spread_degrees + weapon.bloom_degrees * self._heat_now()
        return degrees * Abilities.of(self.actor).value("spread", 1.0)

    def rounds(self, weapon_id: str) -> tuple[int, int]:
        """Return the rounds in a weapon's magazine, and in its reserve."""
        return self._rounds(_plain_id(weapon_id))

    def give(self, scope: Scope, weapon_id: str) -> None:
        """Carry one more weapon until `scope`, the actor or the weapon's own feature ends.

        Givers of one weapon share it. One whose feature is not active is not given.
        """
        self.world.data(weapon_id, Weapon)
        weapon_id = _plain_id(weapon_id)
        home = self.world.scope_of(weapon_id.partition("/")[0])
        if home is not None and weapon_id not in self.weapons:
            gift = scope.child(until=self.actor.scope).child(until=home)
            template = ActorTemplate(type=Gift, values={"weapon": weapon_id})
            self.world.spawn(gift, Gift, template=template, owner=self.actor)

    def select(self, slot: int) -> None:
        """Take the weapon in a slot, which interrupts the one in hand. An empty slot is ignored."""
        if slot != self.slot and 1 <= slot <= len(self.carried):
            self.slot = slot
            self._take_up()

    def spend(self, rounds: int) -> None:
        """Take rounds out of the magazine."""
        left = max(0, self.loaded - rounds)
        self._fired[self.held] = self.weapon.magazine - left

    def refill(self) -> None:
        """Move as many rounds as fit from the reserve to the magazine."""
        held = self.held
        moved = min(self.weapon.magazine - self.loaded, self.reserve)
        self._fired[held] = self.weapon.magazine - self.loaded - moved
        self._drawn[held] = self._drawn.get(held, 0) + moved

    def restock(self, weapon_id: str) -> None:
        """Give a weapon all its rounds back."""
        for gone in (self._fired, self._drawn):
            gone.pop(_plain_id(weapon_id), None)

    def _rounds(self, weapon_id: str) -> tuple[int, int]:
        weapon = self.world.data(weapon_id, Weapon)
        return (
            max(0, weapon.magazine - self._fired.get(weapon_id, 0)),
            max(0, weapon.reserve - self._drawn.get(weapon_id, 0)),
        )

    def _warm(self, seconds: float) -> None:
        """Count this much time as sustained fire."""
        self._heat = min(1.0, self._heat_now() + seconds)
        self._hot_until = self.world.time + seconds

    def _follow_slot(self) -> None:
        if self._taken not in ("", self.held):
            self._take_up()

    def _heat_now(self) -> float:
        return max(0.0, self._heat - max(0.0, self.world.time - self._hot_until) / _COOLING_SECONDS)

    def _receive(self, weapon_id: str, gift: Scope) -> None:
        gift.defer(lambda: self._take_back(weapon_id, gift))
        self._givers.setdefault(weapon_id, []).append(gift)
        if weapon_id not in self.given:
            self.given += (weapon_id,)

    def _take_back(self, weapon_id: str, gift: Scope) -> None:
        was_held = self.held == weapon_id
        self._givers[weapon_id].remove(gift)
        if not self._givers[weapon_id]:
            del self._givers[weapon_id]
            self.restock(weapon_id)
            self._match_givers()
        elif was_held:
            self._take_up()

    def _match_givers(self) -> None:
        """Carry just what has a giver. After a travel or an edit, `given` may list more or less."""
        held, givers = self.held, self._givers
        self.given = tuple(each for each in dict.fromkeys((*self.given, *givers)) if each in givers)
        self.slot = self.carried.index(held) + 1 if held in self.carried else 1
        self._follow_slot()

    def _take_up(self) -> None:
        if self._in_hand is not None:
            self._in_hand.close()
        if self._scope is None or self._scope.closed or not self.actor.alive:
            return
        self._taken = self.held
        # Under its giver, so that what the weapon fires also leaves with that feature.
        givers = [each for each in self._givers.get(self.held, ()) if not each.closed]
        in_hand = self._in_hand = (
            givers[0].child(until=self._scope) if givers else self._scope.child()
        )
        for tag in self.weapon.tags:
            self.actor.tags.add(in_hand, tag)
        for ability_set in self.weapon.ability_sets:
            Abilities.of(self.actor).grant_set(in_hand, ability_set)


@dataclass(eq=False)
class Gift(Actor):
    """A weapon that its `owner` was given. As an actor, it comes back under its giver's scope."""

    weapon: str = ""

    def begin_play(self, scope: Scope) -> None:
        if equipment := self.owner and self.owner.get(Equipment):
            equipment._receive(self.weapon, scope)


def _plain_id(weapon_id: str) -> str:
    return normal_name(weapon_id).replace("/weapons/", "/")


class FollowPatches(WorldAction):
    """Take up again each weapon in hand whose file, or one of whose ability sets, has changed."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        def follow(change: DataChanged) -> None:
            for equipment in (actor[Equipment] for actor in world.actors(Equipment)):
                sources = (
                    (equipment.held, *equipment.weapon.ability_sets) if equipment.ready else ()
                )
                if change.id in sources:
                    equipment._take_up()

        world.on(scope, DataChanged, follow)


class GiveWeapon(WorldAction, kw_only=True):
    """Give every actor with Equipment one more weapon."""

    weapon: WeaponId
    """The id of a file under `weapons/`."""
    side: Side = "server"

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.each(scope, Equipment, lambda actor, life: actor[Equipment].give(life, self.weapon))
