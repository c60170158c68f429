"""A ColumnComponent's fields and columns, in one world."""

import copy
import cProfile
import dataclasses
import pickle
from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamefeatures import Actor, Component, Engine
from gamefeatures_columns import ColumnComponent, columns_of


@dataclass
class Spark(ColumnComponent):
    x: float = 0
    speed: "Annotated[float, 'a second']" = 60.0
    bounces: int = 0
    lit: bool = True
    name: str = ""
    goal: float | None = None
    trail: list[float] = field(default_factory=list)
    most: ClassVar[int] = 3

    @classmethod
    def tick_columns(cls, columns, dt):
        columns.x += columns.speed * dt


@dataclass(slots=True)
class Ember(Spark):
    speed: float = 120.0
    heat: float = field(default_factory=lambda: 5)
    colour: str = "red"


@pytest.fixture
def spawn(world, scope):
    return lambda *parts: world.spawn(scope, Actor, *parts)[type(parts[0])]


def numbers(spark):
    return [(type(each), each) for each in (spark.x, spark.bounces, spark.lit)]


def test_fields_are_plain_numbers_before_during_and_after_play(game, spawn):
    spark = Spark(np.float32(2), bounces=np.int8(1), lit=np.True_)
    assert numbers(spark) == [(float, 2), (int, 1), (bool, True)]
    spawn(spark)
    game.advance(ticks=1)
    spark.bounces, spark.lit = 2**63 - 1, False
    assert numbers(spark) == [(float, 3), (int, 2**63 - 1), (bool, False)]
    other = spawn(Spark())
    spark.actor.destroy()
    game.advance(ticks=1)
    spark.x += 7
    assert (numbers(spark)[0], other.x) == ((float, 10), 1)
    assert (Spark.x, Spark.speed, Spark.most) == (0, 60, 3)


def test_a_subclass_has_arrays_of_its_own_also_with_slots(game, world, spawn):
    spark, ember = spawn(Spark()), spawn(Ember(name="e"))
    game.advance(ticks=1)
    assert (spark.x, ember.x, ember.heat, ember.colour) == (1, 2, 5, "red")
    with columns_of(world, Spark) as sparks, columns_of(world, Ember) as embers:
        assert (list(sparks), embers.heat.tolist()) == ([spark], [5])


def test_a_frozen_class_is_refused():
    @dataclass(frozen=True)
    class Ice(ColumnComponent):
        x: float = 0.0

    with pytest.raises(TypeError, match="Ice is frozen"):
        Ice()


@pytest.mark.parametrize("cls", [Spark, Ember])
def test_it_compares_prints_and_copies_as_a_dataclass(game, spawn, cls):
    new = cls(speed=60, name="one", trail=[1])
    copies = [copy.deepcopy(new), pickle.loads(pickle.dumps(new))]
    assert copies == [new, new]
    spark = spawn(copies[0])
    game.advance(ticks=1)
    assert (spark, repr(spark)) == (want := dataclasses.replace(new, x=1), repr(want))
    copies = [copy.copy(spark), dataclasses.replace(spark)]
    copies[0].bounces = 4
    game.advance(ticks=1)
    assert [(each.x, each.bounces) for each in (spark, *copies)] == [(2, 0), (1, 4), (1, 0)]


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("bounces", 1.5, TypeError),
        ("bounces", 2.0, TypeError),
        ("bounces", 2**63, OverflowError),
        ("x", "1", TypeError),
        ("x", None, TypeError),
        ("lit", 2, TypeError),
    ],
)
def test_a_value_that_does_not_fit_is_refused_by_name(game, spawn, name, value, error):
    with pytest.raises(error, match=rf"Spark\.{name} holds"):
        Spark(**{name: value})
    spark = spawn(Spark(speed=0))
    game.advance(ticks=1)
    with pytest.raises(error, match=rf"Spark\.{name} holds"):
        setattr(spark, name, value)
    assert spark == Spark(speed=0)


def test_columns_are_read_and_assigned_outside_the_tick(world, spawn):
    with columns_of(world, Spark) as none:
        assert (len(none), none[none.x > 0]) == (0, [])
    sparks = [spawn(Spark(x)) for x in range(4)]
    with columns_of(world, Spark) as columns:
        columns.x = columns.x + 1
        columns.lit = False
        assert [(each.x, each.lit) for each in sparks] == [(x + 1, False) for x in range(4)]
        assert columns[columns.x > 2] == sparks[2:]
        assert (columns[columns.x.argmax()], columns[[1, 0]]) == (sparks[3], sparks[1::-1])
        with pytest.raises(AttributeError, match=r'no column "sped".*x, speed, bounces, lit\.'):
            columns.sped = 1
        with pytest.raises(AttributeError, match='no column "name"'):
            columns.name  # noqa: B018
        with pytest.raises(TypeError, match=r"Spark\.bounces"):
            columns.bounces = columns.bounces / 2
        with pytest.raises(ValueError, match=r"Spark\.x"):
            columns.x = [1, 2]
    with pytest.raises(ValueError, match="read-only"):
        columns.x[0] = 5


def test_no_row_moves_while_the_columns_are_open(game, world, scope, spawn, log):
    @dataclass
    class Cell(ColumnComponent):
        age: int = 0

        @classmethod
        def tick_columns(cls, columns, dt):
            ages = columns.age
            for cell in columns[ages >= 5]:
                cell.actor.destroy()
                world.spawn(scope, Actor, Cell())
            with columns_of(world, Cell) as inner:
                assert inner.age.tolist() == ages.tolist()
            ages += 1

    old, young = spawn(Cell(5)), spawn(Cell(2))
    game.advance(ticks=1)
    with columns_of(world, Cell) as cells:
        assert (old.age, cells.age.tolist(), world.faults) == (5, [3, 0], [])
        young.actor.destroy()
        spawn(Cell(9))
        cells.age[1] = 4
    assert [each[Cell].age for each in world.actors(Cell)] == [4, 9]


def test_a_tick_while_the_columns_are_open_passes_over_no_row(game, world, spawn):
    first, *others = (spawn(Spark()) for _ in range(3))
    with columns_of(world, Spark):
        first.actor.destroy()
        game.advance(ticks=1)
    assert [each.x for each in (first, *others)] == [0, 1, 1]


def test_an_arrival_is_in_the_columns_at_once_and_first_ticks_in_the_next(game, world, spawn, log):
    def add():
        spawn(Spark())
        with columns_of(world, Spark) as sparks:
            log.append(len(sparks))

    spawn(Spark())
    world.after(world.scope, 0, add)
    game.advance(ticks=2)
    assert (log, [each[Spark].x for each in world.actors(Spark)]) == ([2], [2, 1])


def test_own_hooks_need_no_super_and_waiting_keeps_it_out_of_the_arrays(game, scope, spawn, log):
    class Fuel(Component):
        pass

    @dataclass
    class Rocket(Spark):
        waits_for = (Fuel,)

        def begin_play(self, scope):
            self.x += 10

        def tick(self, dt):
            self.bounces += 1

        def end_play(self, reason):
            log.append((self.x, self.bounces))

    rocket = spawn(Rocket())
    for _ in range(2):
        game.advance(ticks=3)
        with scope.child() as burning:
            rocket.actor.add(burning, Fuel())
            game.advance(ticks=2)
    assert log == [(12, 2), (24, 4)]


def test_overrides_stack_and_come_out(game, world, scope, spawn):
    spark, first, second = spawn(Spark()), scope.child(), scope.child()
    game.advance(ticks=1)
    world.override(first, spark, speed=120, bounces=1000)
    world.override(second, spark, speed=600.0)
    game.advance(ticks=1)
    second.close()
    game.advance(ticks=1)
    first.close()
    assert (spark.x, spark.speed, spark.bounces) == (13, 60, 0)


def test_two_worlds_share_no_array(engine, game, spawn):
    here, other = spawn(Spark()), engine.open("")
    there = other.world.spawn(other.world.scope, Actor, Spark())[Spark]
    game.advance(ticks=1)
    other.advance(ticks=3)
    assert (here.x, there.x) == (1, 3)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("+++--tlw"), st.integers(0, 99)), max_size=40))
def test_it_always_agrees_with_a_plain_list(steps):
    with Engine(strict=True, project=None) as engine:
        game, model = engine.open(""), []
        for step, number in steps:
            if step == "+":
                model.append([game.world.spawn(game.world.scope, Actor, Spark(number)), number])
            elif step == "-" and model:
                model.pop(number % len(model))[0].destroy()
            elif step == "w" and model:
                row = model[number % len(model)]
                row[0][Spark].x = row[1] = number
            elif step == "t":
                game.advance(ticks=1)
                model = [[actor, x + 1] for actor, x in model]
            elif step == "l":
                with columns_of(game.world, Spark) as rows:
                    assert [[e.actor, x] for e, x in zip(rows, rows.x, strict=True)] == model
            assert [[each, each[Spark].x] for each in game.world.actors(Spark)] == model


def test_a_tick_with_a_spawn_and_a_destroy_makes_as_many_calls_for_any_number(game, spawn):
    def calls_with(more):
        sparks = [spawn(Spark()) for _ in range(more)]
        game.advance(ticks=1)
        with cProfile.Profile() as profile:
            sparks[0].actor.destroy()
            spawn(Spark())
            game.advance(ticks=1)
        return sum(each.callcount for each in profile.getstats())

    calls_with(5)
    assert calls_with(5) == calls_with(500)
