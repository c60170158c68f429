"""Components that wait for others before they begin play."""

import logging

from gamefeatures.kernel.time.clock import Clock
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import INITIALIZED, PLAYING, WAITING, Component

log = logging.getLogger("gamefeatures")

STALL_SECONDS = 5


class PendingComponents:
    """The components of a world that wait, and the reasons why."""

    def __init__(self, clock: Clock) -> None:
        self.members: dict[int, Component] = {}
        self._clock = clock
        self._unreported: dict[int, float] = {}

    def admit(self, component: Component) -> bool:
        """Keep a component here if it must wait, and return whether it must."""
        if not _missing(component):
            return False
        self.hold(component)
        return True

    def hold(self, component: Component) -> None:
        component._phase_ = WAITING
        self.members[id(component)] = component
        self._unreported[id(component)] = self._clock.now + self._clock.span(STALL_SECONDS)

    def dismiss(self, component: Component) -> None:
        self.members.pop(id(component), None)
        self._unreported.pop(id(component), None)

    def released(self, actor: Actor) -> list[Component]:
        """Return an actor's components whose wait is over."""
        waiting = (each for each in actor.components if each._phase_ == WAITING)
        free = [each for each in waiting if not (_missing(each) or _is_about_to_leave(each))]
        for component in free:
            self.dismiss(component)
            component._phase_ = INITIALIZED
            # Components end in reverse order, so the order must be that in which they began.
            actor._components_[type(component)] = actor._components_.pop(type(component))
        return free

    def reasons(self) -> list[str]:
        return [_reason(component) for component in self.members.values()]

    def report_stalls(self) -> None:
        while self._unreported:
            key, deadline = next(iter(self._unreported.items()))
            if deadline > self._clock.now:
                return
            del self._unreported[key]
            log.warning("After %d seconds, %s.", STALL_SECONDS, _reason(self.members[key]))


def _missing(component: Component) -> list[str]:
    return [
        cls.__name__
        for cls in component.waits_for
        if (other := component.actor.get(cls)) is None
        or other._phase_ != PLAYING
        or other._leaving_
    ]


def _is_about_to_leave(component: Component) -> bool:
    owners = [each.scope.closed for each in component._owners_]
    return component.actor._spawner_.closed or (bool(owners) and all(owners))


def _reason(component: Component) -> str:
    missing = " and ".join(_missing(component))
    return f"{type(component).__name__} on {component.actor!r} waits for {missing}"
