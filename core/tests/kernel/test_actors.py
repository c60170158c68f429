import abc
import gc
import logging
import weakref
from dataclasses import dataclass

import pytest
from typing_extensions import deprecated

from gamefeatures import (
    Actor,
    ActorTemplate,
    Component,
    GameFeaturesError,
    Placement,
    SpawnError,
)


class Body(Actor):
    pass


@dataclass
class Part(Component):
    log: list
    name: str = "part"

    def initialize(self):
        self.log.append(f"{self.name}.initialize")

    def begin_play(self, scope):
        self.log.append(f"{self.name}.begin")

    def tick(self, dt):
        self.log.append(f"{self.name}.tick")

    def end_play(self, reason):
        self.log.append(f"{self.name}.end {reason}")


class OtherPart(Part):
    pass


@dataclass
class Waiter(Part):
    waits_for = (OtherPart,)
    name: str = "waiter"


class Announcer(Actor):
    log = None

    def pre_initialize(self):
        self.log.append(f"pre_initialize with {len(self.components)}")

    def post_initialize(self):
        self.log.append("post_initialize")

    def begin_play(self, scope):
        self.log.append("begin")

    def end_play(self, reason):
        self.log.append(f"end {reason}")


def test_the_order_of_a_life(world, scope, log):
    def setup(actor):
        actor.log = log
        log.append("setup")

    actor = world.spawn(scope, Announcer, Part(log, "a"), OtherPart(log, "b"), setup=setup)
    actor.destroy()
    actor.destroy()
    assert log == [
        "setup",
        "pre_initialize with 0",
        *["a.initialize", "b.initialize", "post_initialize"],
        *["a.begin", "b.begin", "begin"],
        *["end destroyed", "b.end destroyed", "a.end destroyed"],
    ]
    assert (actor.alive, actor.components, actor in world.actors()) == (False, [], False)


class Abstract(Actor):
    abstract = True


class Unfinished(Actor, abc.ABC):
    @abc.abstractmethod
    def missing(self): ...


@deprecated("use Pawn", category=None)
class Outdated(Actor):
    pass


class Impatient(Actor):
    def __init__(self):
        self.world.spawn(self.world.scope, Actor)


@pytest.mark.parametrize(
    ("cls", "options", "cause"),
    [
        (Abstract, {}, "abstract"),
        (Unfinished, {}, "abstract"),
        (Outdated, {}, "deprecated: use Pawn"),
        (int, {}, "not an Actor"),
        (Body, {"template": ActorTemplate(type=Announcer)}, "template is of Announcer"),
        (Impatient, {}, "constructor"),
    ],
)
def test_spawn_refuses(world, scope, cls, options, cause):
    before = world.ledger(), world.actors()
    with pytest.raises(SpawnError, match=cause):
        world.spawn(scope, cls, **options)
    assert (world.ledger(), world.actors()) == before


def test_a_subclass_of_an_abstract_actor_can_be_spawned(world, scope):
    assert world.spawn(scope, type("Concrete", (Abstract,), {})).alive


def test_a_component_belongs_to_one_actor(world, scope, log):
    part = Part(log)
    world.spawn(scope, Actor, part)
    with pytest.raises(SpawnError, match="already added"):
        world.spawn(scope, Actor, part)
    with pytest.raises(SpawnError, match="Part is listed twice"):
        world.spawn(scope, Actor, Part(log), Part(log))


def test_on_a_blocked_spot_the_caller_chooses(world, scope):
    class NothingAtTheOrigin:
        def free_spot(self, actor, position):
            return (5, 0) if position == (0, 0) else position

    world.provide(scope, Placement, NothingAtTheOrigin())
    assert world.spawn(scope, Actor, position=(0, 0)).position == (0, 0)
    assert world.spawn(scope, Actor, position=(0, 0), if_blocked="nearby").position == (5, 0)
    before = world.ledger()
    with pytest.raises(SpawnError, match="no room"):
        world.spawn(scope, Actor, position=(0, 0), if_blocked="refuse")
    assert world.ledger() == before


def test_an_actor_spawned_in_a_tick_first_ticks_in_the_next(game, world, scope, log):
    world.after(scope, 0, lambda: world.spawn(scope, Actor, Part(log)))
    game.advance(ticks=1)
    assert "part.tick" not in log
    game.advance(ticks=1)
    assert log.count("part.tick") == 1


def test_an_actor_destroyed_in_a_tick_does_not_tick_after_that(game, world, scope, log):
    class Killer(Component):
        def tick(self, dt):
            victim.destroy()

    world.spawn(scope, Actor, Killer())
    victim = world.spawn(scope, Actor, Part(log))
    game.advance(ticks=2)
    assert log[-1] == "part.end destroyed"
    assert "part.tick" not in log


def test_survivors_tick_once_each_however_many_others_came_and_went(game, world, scope, log):
    actors = [world.spawn(scope, Actor, Part(log, str(number))) for number in range(3000)]
    for actor in actors[:-2]:
        actor.destroy()
    game.advance(ticks=1)
    actors[-2].destroy()
    game.advance(ticks=1)
    assert [entry for entry in log if "tick" in entry] == ["2998.tick", "2999.tick", "2999.tick"]


def test_a_class_may_tick_all_its_instances_in_one_call(game, world, scope, log):
    class Flock(Component):
        @classmethod
        def tick_all(cls, components, dt):
            log.append(len(components))

    birds = [world.spawn(scope, Actor, Flock()) for _ in range(3)]
    world.after(scope, 0, lambda: world.spawn(scope, Actor, Flock()))
    game.advance(ticks=2)
    birds[0].destroy()
    game.advance(ticks=1)
    scope.close()
    game.advance(ticks=1)
    assert log == [3, 4, 3]


def test_a_class_may_keep_its_instances_in_a_batch_of_its_own(game, world, scope, log):
    class Roll(list):
        add = list.append

        def tick(self, count, dt):
            log.append((count, len(self)))

    class Pupil(Component):
        @classmethod
        def new_batch(cls, world):
            return Roll()

    first, second = (world.spawn(scope, Actor, Pupil()) for _ in range(2))
    world.after(scope, 0, lambda: world.spawn(scope, Actor, Pupil()))
    game.advance(ticks=2)
    first.destroy()
    assert (log, world.batch_of(Pupil)[0]) == ([(2, 3), (3, 3)], second[Pupil])
    scope.close()
    assert world.batch_of(Pupil) is None


def test_ids_are_never_reused(world, scope):
    first = world.spawn(scope, Actor)
    first.destroy()
    assert world.spawn(scope, Actor).id > first.id


def test_actors_are_found_by_class_and_by_component_with_subclasses(world, scope, log):
    plain = world.spawn(scope, Actor, OtherPart(log))
    pawn = world.spawn(scope, Body, Part(log))
    assert world.actors(Body) == [pawn]
    assert world.actors(Part) == [plain, pawn]
    assert world.actors(OtherPart) == [plain]
    assert plain[Part] is plain[OtherPart]
    with pytest.raises(KeyError, match="has no OtherPart"):
        pawn[OtherPart]


def test_an_attached_actor_follows_until_its_parent_goes(world, scope):
    cart = world.spawn(scope, Actor, position=(0, 0))
    rider = world.spawn(scope, Actor)
    rider.attach(scope, cart, (0, -5))
    cart.position = (10, 10)
    assert (rider.position, rider.parent) == ((10, 5), cart)
    with pytest.raises(GameFeaturesError, match="loop"):
        cart.attach(scope, rider)
    cart.destroy()
    assert (rider.alive, rider.parent, rider.position) == (True, None, (10, 5))


def test_nothing_keeps_a_dead_actor_alive(game, world, scope, log):
    world.each(scope, Actor, lambda actor, scope: actor.tags.add(scope, "Seen"))
    owner = world.spawn(scope, Body, Part(log))
    owner.add(scope, OtherPart(log))
    shot = world.spawn(scope, Actor, owner=owner, instigator=owner)
    shot.attach(scope, owner)
    game.advance(ticks=1)
    assert shot.owner is shot.instigator is owner
    owner.destroy()
    assert shot.owner is shot.instigator is None
    owner = weakref.ref(owner)
    gc.collect()
    assert owner() is None


@pytest.mark.parametrize("hook", ["initialize", "begin_play"])
def test_a_component_may_destroy_its_actor_as_it_starts(world, scope, log, hook):
    doomed = type("Doomed", (Component,), {hook: lambda self, *_: self.actor.destroy()})
    before = world.ledger()
    assert not world.spawn(scope, Actor, doomed(), Part(log)).alive
    assert (world.ledger(), world.faults) == (before, [])
    assert "part.begin" not in log


@pytest.mark.parametrize("order", [(Waiter, OtherPart), (OtherPart, Waiter)])
def test_a_component_waits_for_another_in_any_order_of_arrival(world, scope, log, order):
    actor = world.spawn(scope, Actor)
    for cls in order:
        actor.add(scope, cls(log))
    actor.destroy()
    assert [entry for entry in log if "initialize" not in entry] == [
        *["part.begin", "waiter.begin"],
        *["waiter.end destroyed", "part.end destroyed"],
    ]


def test_a_component_with_no_hooks_is_waited_for_like_any_other(world, scope, log):
    class Plain(Component):
        pass

    class Patient(Part):
        waits_for = (Plain,)

    early = world.spawn(scope, Actor, Plain())
    for _ in range(2):
        world.spawn(world.scope, Actor, Patient(log, "patient"), Part(log), Plain())
    assert [each for each in log if "begin" in each] == ["part.begin", "patient.begin"] * 2
    assert early.add(scope, Patient(log)).ready
    late = world.spawn(world.scope, Actor, Patient(log))
    late.add(scope, Plain())
    assert late[Patient].ready
    scope.close()
    assert not late[Patient].ready


def test_a_component_with_no_hooks_is_ready_while_its_actor_plays(world, scope, log):
    class Plain(Component):
        pass

    class Asking(Actor):
        def post_initialize(self):
            log.append(self[Plain].ready)

        def begin_play(self, scope):
            log.append(self[Plain].ready)

        end_play = begin_play

    world.spawn(scope, Asking, plain := Plain()).destroy()
    assert [*log, plain.ready] == [False, True, True, False]


def test_whether_a_plain_component_is_ready_does_not_depend_on_who_watches(world, scope, log):
    class Plain(Component):
        pass

    class Asking(Component):
        def begin_play(self, scope):
            log.append(self.actor[Plain].ready)

        end_play = begin_play

    class Patient(Component):
        waits_for = (Plain,)

    for watch in (
        lambda: None,
        lambda: world.each(scope, Plain, lambda actor, scope: None),
        lambda: world.spawn(scope, Actor, Patient()).destroy(),
    ):
        watch()
        world.spawn(scope, Actor, Asking(), Plain()).destroy()
    assert log == [True, True] * 3


def test_a_waiter_starts_again_if_another_of_the_awaited_class_stays(world, scope, log):
    class Plain(Component):
        pass

    class Special(Plain):
        pass

    class Patient(Part):
        waits_for = (Plain,)

    actor = world.spawn(world.scope, Actor, Special())
    actor.add(scope, Patient(log, "patient"))
    actor.add(first := world.scope.child(), Plain())
    first.close()
    assert log[-2:] == ["patient.end removed", "patient.begin"]
    assert (actor[Patient].ready, world.waiting()) == (True, [])
    actor.add(scope, Plain())
    scope.close()
    assert log[-2:] == ["patient.begin", "patient.end removed"]
    assert log.count("patient.begin") == 2


def test_a_component_may_choose_what_it_waits_for_as_it_is_initialized(world, scope):
    class Plain(Component):
        pass

    class Choosy(Component):
        def initialize(self):
            self.waits_for = (Plain,)

    actor = world.spawn(world.scope, Actor, choosy := Choosy())
    assert not choosy.ready
    actor.add(scope, Plain())
    assert choosy.ready


def test_a_batch_that_cannot_be_made_stops_only_its_component(game, world, scope, log):
    class Unlucky(Part):
        @classmethod
        def new_batch(cls, world):
            raise RuntimeError("no memory")

    actor = world.spawn(scope, Actor, Unlucky(log, "unlucky"), Part(log))
    game.advance(ticks=1)
    actor.destroy()
    assert [each.message for each in world.faults] == ["Unlucky.new_batch: RuntimeError: no memory"]
    assert "part.tick" in log
    assert [each for each in log if "unlucky" in each] == ["unlucky.initialize"]


def test_each_reaches_a_component_that_was_attached_before_it_and_starts_later(world, scope, log):
    class Plain(Component):
        pass

    actor = world.kernel.actors.create(scope, Actor, [Plain()])  # As a map does.
    world.each(scope, Plain, lambda actor, scope: scope.defer(lambda: log.append("left")))
    world.kernel.actors.start([actor])
    actor.destroy()
    assert log == ["left"]


def test_a_wait_that_stalls_says_what_it_waits_for(game, world, scope, log, caplog):
    actor = world.spawn(world.scope, Actor, Waiter(log))
    actor.add(scope, OtherPart(log))
    assert actor[Waiter].ready
    scope.close()
    assert log[-2:] == ["waiter.end removed", "part.end removed"]
    with caplog.at_level(logging.WARNING):
        game.advance(seconds=20)
    assert world.waiting() == [f"Waiter on {actor!r} waits for OtherPart"]
    assert caplog.text.count("waits for OtherPart") == 1
    assert "waiter.tick" not in log
