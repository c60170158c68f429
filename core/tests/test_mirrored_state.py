"""What a plugin reads of a game, and feeds to it, to keep another like it."""

from dataclasses import dataclass

from gamefeatures import Ability, Effect, PlayerInput
from gamefeatures.mirror import Portrait, portrait_of


@dataclass
class Brace(Ability):
    async def run(self, scope):
        await self.released()


def test_a_portrait_is_made_again_only_when_it_changes(game, player, scope):
    pawn, state = player.pawn, player.state
    assert portrait_of(pawn) is portrait_of(pawn) == portrait_of(state) == Portrait()
    pawn.tags.add(scope, "Status.Wet")
    assert portrait_of(pawn).tags == ("Status.Wet",)
    state.abilities.add_attributes(scope, gold=1)
    assert portrait_of(state).attributes == (("gold", 1),)
    pawn.abilities.set_base("gold", 2)
    assert portrait_of(state).attributes == (("gold", 2),)
    pawn.abilities.grant(scope, Brace(), input="Input.Brace")
    assert portrait_of(pawn).running == ()
    pawn.abilities.start(Brace)
    assert portrait_of(pawn).running == ("Brace",)
    pawn.abilities.stop(Brace)
    assert portrait_of(pawn).running == ()
    pawn.abilities.apply(scope, Effect(duration=0.1, cues=("Cue.Glow",)))
    assert portrait_of(pawn).cues == ("Cue.Glow",)
    game.advance(ticks=10)
    assert portrait_of(pawn) == Portrait(("Status.Wet",))
    scope.close()
    assert portrait_of(pawn) == portrait_of(state) == Portrait()


def test_input_that_is_fed_again_counts_again_whatever_came_between(game, player, scope):
    heard = []
    player.on_input(scope, heard.append)
    steady = PlayerInput(held=("input.a",), axes=(("input.move", 1.0, 0.0),))
    pressing = steady._replace(pressed=("input.a",))

    def tick(given):
        player.feed(given)
        game.advance(ticks=1)
        return heard[-1]

    assert [tick(each) for each in (pressing, pressing, steady)] == [pressing, pressing, steady]
    player.set_axis("Input.Move", (0, 1))
    assert (tick(steady), player.axis("Input.Move")) == (steady, (1, 0))
    player.press("Input.B")
    assert tick(steady) == steady._replace(pressed=("input.b",), released=("input.b",))
    player.tags.add(blocked := scope.child(), "Input.Blocked")
    assert (tick(steady), player.holds("Input.A")) == (steady, False)
    blocked.close()
    assert (tick(steady), player.holds("Input.A")) == (steady, True)
    assert tick(PlayerInput()) == PlayerInput(released=("input.a",))
