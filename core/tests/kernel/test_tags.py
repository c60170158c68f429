from enum import Enum, StrEnum

import pytest

from gamefeatures import Actor, DataError, TagQuery


@pytest.fixture
def tags(world):
    return world.spawn(world.scope, Actor).tags


@pytest.mark.parametrize(
    ("held", "asked", "exact", "answer"),
    [
        ("A.B", "A", False, True),
        ("A.B", "A", True, False),
        ("A", "A.B", False, False),
        ("AB", "A", False, False),
        ("a.b", "A.B", False, True),
        ("a.b", "A.B", True, True),
    ],
)
def test_matching(tags, scope, held, asked, exact, answer):
    tags.add(scope, held)
    assert tags.has(asked, exact=exact) is answer


def test_all_of_none_holds_and_any_of_none_does_not(tags):
    assert (tags.has_all([]), tags.has_any([])) == (True, False)
    assert (tags.matches(TagQuery(all=())), tags.matches(TagQuery(any=()))) == (True, False)


def test_tags_are_counted(tags, scope):
    other = scope.child()
    for owner, tag in [(scope, "A.B"), (other, "A.B"), (scope, "A.C")]:
        tags.add(owner, tag)
    assert tags.count("A") == 3
    other.close()
    assert tags.has("A.B")
    scope.close()
    assert (list(tags), tags.count("A")) == ([], 0)


def test_queries_nest(tags, scope):
    query = TagQuery(all=("A", TagQuery(any=("B", "C"))), none=("D",))
    answers = []
    for tag in ("A.X", "C", "D.Y"):
        tags.add(scope, tag)
        answers.append(tags.matches(query))
    assert answers == [False, True, False]


def test_a_listener_hears_a_tag_appear_and_disappear(tags, world, scope, log):
    tags.on_change(world.scope, "Status", log.append)
    tags.add(scope, "Status.Wet")
    tags.add(scope, "Status.Cold")
    scope.close()
    assert log == [True, False]


def test_a_listener_is_never_told_what_another_has_already_undone(tags, world, scope, log):
    tags.on_change(world.scope, "A", lambda present: scope.close())
    tags.on_change(world.scope, "A", log.append)
    tags.add(scope, "A")
    assert (tags.has("A"), log) == (False, [])


@pytest.mark.parametrize("tag", ["", "A..B", ".A", "A.", "A B", "A,B", 'A"B', "A'B", "A\tB", 7])
def test_a_malformed_tag_is_refused(tags, scope, tag):
    with pytest.raises(DataError, match="tag"):
        tags.add(scope, tag)


@pytest.mark.parametrize(
    "kind", [StrEnum("New", {"WET": "Status.Wet"}), Enum("Old", {"WET": "Status.Wet"}, type=str)]
)
def test_any_string_enum_serves_as_a_tag(tags, scope, kind):
    tags.add(scope, kind.WET)
    assert tags.has(kind.WET)
    assert list(tags) == ["Status.Wet"]
