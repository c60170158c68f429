"""The rules of the stored replay."""

from dataclasses import dataclass, field

from gamefeatures import Ability, Component, WorldAction


@dataclass
class Runner(Component):
    distance: float = 0.0
    sprints: list[int] = field(default_factory=list)
    gusts: dict[str, float] = field(default_factory=dict)

    def begin_play(self, scope):
        self.actor.abilities.add_attributes(scope, pace=10.0)

    def tick(self, dt):
        if player := self.actor.controller:
            (x, y), (dx, dy) = self.actor.position, player.axis("Input.Run")
            step = self.actor.abilities.value("pace") * dt
            self.actor.position = x + dx * step, y + dy * step
            self.distance += (abs(dx) + abs(dy)) * step


@dataclass
class Sprint(Ability):
    grants = ("Status.Sprinting",)

    async def run(self, scope):
        self.actor[Runner].sprints.append(self.world.ticks)
        self.abilities.apply(scope, "runners/haste")
        await self.released()


class Weather(WorldAction):
    def add_to_world(self, world, scope):
        def blow():
            for actor in world.actors(Runner):
                strength = scope.feature.settings["wind"] * world.random.random()
                actor[Runner].gusts["last"] = strength

        def report():
            runners = world.actors(Runner)
            return {each.controller.name: each[Runner].distance for each in runners}

        world.every(scope, 0.25, blow)
        world.game.add_report(scope, report)
