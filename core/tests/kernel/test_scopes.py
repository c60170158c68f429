import pytest

from gamefeatures import Actor, Scope, UndoError


def test_undo_runs_newest_first_and_once(log):
    with Scope() as scope:
        scope.defer(lambda: log.append(1))
        scope.child().defer(lambda: log.append(2))
        scope.defer(lambda: log.append(3))
    scope.close()
    assert log == [3, 2, 1]


def test_an_undo_step_that_raises_does_not_stop_the_others(log):
    scope = Scope()
    scope.defer(lambda: log.append("first"))
    scope.child().defer(lambda: 1 / 0)
    scope.defer(lambda: [][0])
    with pytest.raises(UndoError, match=r"(?s)IndexError.*ZeroDivisionError") as raised:
        scope.close()
    assert log == ["first"]
    assert len(raised.value.errors) == 2


def test_ctrl_c_gets_through_only_after_the_undo_is_complete(log):
    def interrupt():
        raise KeyboardInterrupt

    scope = Scope()
    scope.defer(lambda: log.append("undone"))
    scope.defer(interrupt)
    with pytest.raises(KeyboardInterrupt):
        scope.close()
    assert log == ["undone"]


@pytest.mark.parametrize("first", [0, 1])
def test_a_child_of_two_scopes_ends_with_either(log, first):
    parents = Scope(), Scope()
    parents[0].child(until=parents[1]).defer(lambda: log.append("ended"))
    parents[first].close()
    assert log == ["ended"]
    parents[1 - first].close()
    assert log == ["ended"]


def test_the_ledger_says_who_owns_what(world, scope):
    before = set(world.ledger())
    world.spawn(scope, Actor).tags.add(scope, "Status.Wet")
    assert set(world.ledger()) - before == {
        ("(host)", "actor", "Actor"),
        ("(host)", "tag", "Status.Wet on Actor"),
    }
