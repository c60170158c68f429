from pathlib import Path

import pytest

from gamefeatures import Ability, FeatureError, GameFeaturesError
from gamefeatures_input import (
    AxisBinding,
    ButtonBinding,
    Chord,
    DeadZone,
    Hold,
    KeyboardLayout,
    Keys,
    MappingContext,
    Pulse,
    Scale,
    Tap,
)

GO, STOP, MOVE = "Input.Go", "Input.Stop", "Input.Move"


@pytest.fixture
def game(engine):
    game = engine.open(enable=["input"])
    yield game
    assert game.world.faults == []


@pytest.fixture
def keys(player):
    return player[Keys]


@pytest.fixture
def bind(keys, scope):
    def bind(*bindings, priority=0, scope=scope):
        buttons = [each for each in bindings if isinstance(each, ButtonBinding)]
        axes = [each for each in bindings if each not in buttons]
        keys.add_context(scope, MappingContext(priority=priority, buttons=buttons, axes=axes))

    return bind


@pytest.fixture
def presses(player, world):
    """The ticks at which an ability heard GO pressed."""
    ticks = []

    class Count(Ability):
        def run(self, scope):
            ticks.append(self.world.ticks)

    player.pawn.abilities.grant(world.scope, Count(), input=GO)
    return ticks


@pytest.mark.parametrize(
    ("trigger", "ticks", "held"),
    [
        ("down", [1], True),
        ("pressed", [1], False),
        ("released", [31], False),
        (Hold(0.25), [15], True),
        (Hold(0.6), [], False),
        (Tap(0.5), [31], False),
        (Tap(0.25), [], False),
        (Pulse(0.2), [1, 12, 24], False),
    ],
)
def test_triggers_for_a_key_held_half_a_second(
    game, player, keys, bind, presses, trigger, ticks, held
):
    bind(ButtonBinding(GO, ["space"], trigger=trigger))
    keys.press("Space")
    game.advance(ticks=15)
    keys.press("space")
    game.advance(ticks=15)
    assert player.holds(GO) is held
    keys.release("space")
    game.advance(ticks=30)
    assert (presses, player.holds(GO)) == (ticks, False)


def test_a_key_that_goes_down_and_up_between_ticks_is_not_lost(game, keys, bind, presses):
    bind(ButtonBinding(GO, ["space"]))
    keys.press("space")
    keys.release("space")
    game.advance(ticks=2)
    assert presses == [1]


def test_a_chord_needs_its_other_key_and_then_hides_the_plain_one(player, keys, bind):
    bind(ButtonBinding(GO, ["s"], trigger=Chord("Left Ctrl")), ButtonBinding(STOP, ["s"]))
    seen = []
    for step in ("+s", "-s", "+left_ctrl", "+s", "-left_ctrl"):
        (keys.press if step[0] == "+" else keys.release)(step[1:])
        seen.append([tag for tag in (GO, STOP) if player.holds(tag)])
    assert seen == [[STOP], [], [], [GO], []]


def test_a_tag_is_held_until_its_last_key_comes_up(player, keys, bind):
    bind(ButtonBinding(GO, ["a"]), ButtonBinding(GO, ["pad_right_trigger"]))
    keys.press("a")
    keys.move("pad_right_trigger", 0.8)
    keys.release("a")
    assert player.holds(GO)
    keys.move("pad_right_trigger", 0.1)
    assert not player.holds(GO)


@pytest.mark.parametrize(
    ("modifiers", "given", "value"),
    [
        ([DeadZone(0.2)], (0.6, 0), (0.5, 0)),
        ([DeadZone(0.2)], (0.1, -0.1), (0, 0)),
        (["negate"], (1, 0.5), (-1, -0.5)),
        (["swap"], (1, 0.5), (0.5, 1)),
        ([Scale(2)], (1, 0.5), (2, 1)),
        (["swap", Scale((1, -3))], (1, 0), (0, -3)),
    ],
)
def test_modifiers(player, keys, bind, modifiers, given, value):
    bind(AxisBinding(MOVE, ["pad_left_stick"], modifiers))
    keys.move("pad_left_stick", *given)
    assert player.axis(MOVE) == pytest.approx(value)


def test_w_and_s_together_cancel(player, keys, bind):
    bind(AxisBinding(MOVE, ["w"], ["swap", "negate"]), AxisBinding(MOVE, ["s"], ["swap"]))
    keys.press("w")
    assert player.axis(MOVE) == (0, -1)
    keys.press("s")
    assert player.axis(MOVE) == (0, 0)


def test_a_higher_priority_hides_only_the_same_key(player, keys, bind, scope):
    bind(ButtonBinding(GO, ["a", "b"]))
    keys.press("a")
    with scope.child() as menu:
        bind(ButtonBinding(STOP, ["a"]), priority=1, scope=menu)
        assert (player.holds(GO), player.holds(STOP), keys.keys_for(GO)) == (False, False, ["b"])
        keys.release("a")
        keys.press("a")
        assert (player.holds(GO), player.holds(STOP)) == (False, True)
    player.world.game.advance(ticks=1)
    assert (player.holds(GO), player.holds(STOP), keys.keys_for(GO)) == (False, False, ["a", "b"])


def test_contexts_are_counted(player, keys, bind, world, scope):
    for owner in (scope, world.scope):
        bind(AxisBinding(MOVE, ["d"]), scope=owner)
    keys.press("d")
    assert player.axis(MOVE) == (1, 0)
    scope.close()
    assert player.axis(MOVE) == (1, 0)


def test_losing_focus_releases_everything_and_triggers_nothing(game, player, keys, bind, presses):
    bind(ButtonBinding(GO, ["a"], trigger="released"), ButtonBinding(STOP, ["a"]))
    keys.press("a")
    keys.release_all()
    game.advance(ticks=1)
    assert (presses, player.holds(STOP)) == ([], False)


@pytest.fixture
def jumper(add):
    def jumper(name="jump", tag=GO, key="space", more=""):
        head = f'requires = ["input"]\ntags = {{ "{tag}" = "", "{MOVE}" = "" }}'
        context = f"""
            buttons = [{{ tag = "{tag}", keys = ["{key}"]{more} }}]
            axes = [{{ tag = "{MOVE}", keys = ["{key}"], modifiers = [{{ scale = 2 }}] }}]
        """
        action = f'{{ type = "gamefeatures_input:AddInput", context = "{name}/keys" }}'
        return add(name, head, [action], {"input/keys.toml": context})

    return jumper


@pytest.mark.parametrize("trigger", ['"down"', '"released"', "{ hold = 0.01 }"])
def test_a_context_leaves_cleanly_while_its_key_is_held(
    engine, game, player, keys, jumper, presses, trigger
):
    before = game.world.ledger()
    with engine.features.activate(jumper(more=f", trigger = {trigger}"), game.world):
        keys.press("space")
        game.advance(ticks=2)
        assert (player.holds(GO), player.axis(MOVE)) == (trigger != '"released"', (2, 0))
    assert (player.holds(GO), player.axis(MOVE), game.world.ledger()) == (False, (0, 0), before)
    presses.clear()
    keys.release("space")
    game.advance(ticks=2)
    assert presses == []


def test_the_input_feature_itself_leaves_cleanly(engine, game, player, keys, bind):
    bind(ButtonBinding(GO, ["a"]), AxisBinding(MOVE, ["a"]))
    keys.press("a")
    game.set_experience()
    assert (player.holds(GO), player.axis(MOVE), Keys in player) == (False, (0, 0), False)


def test_players_rebind_keys_in_the_project_file_also_in_mid_game(game, keys, jumper):
    game.set_experience(enable=[jumper()])
    Path("gamefeatures.toml").write_text(
        f'[patches."input/keys".rebind]\n"{GO}" = ["J", "pad_a"]\n"{MOVE}" = {{ space = "k" }}'
    )
    game.set_experience(enable=["jump"])
    assert (keys.keys_for(GO), keys.keys_for(MOVE)) == (["j", "pad_a"], ["k"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f'"{GO}" = ["spase"]', 'Did you mean "space"'),
        (f'"{GO}" = ["="]', 'such as "equals"'),
        (f'"{GO}" = [":"]', "No key is named"),
        (f'"{GO}" = {{ space = "a", SPACE = "b" }}', "swapped twice"),
    ],
)
def test_a_bad_rebinding_names_the_project_file(engine, jumper, line, message):
    rebind(line)
    with pytest.raises(GameFeaturesError, match=f"gamefeatures.toml.*{message}"):
        engine.open(enable=[jumper()])


def test_a_rebinding_of_a_tag_that_is_gone_leaves_the_others(engine, jumper, caplog):
    rebind(f'"Input.Goo" = ["a"]\n"{GO}" = ["b"]')
    world = engine.open(enable=[jumper()]).world
    assert list(world.data("input/keys").rebind) == [GO.casefold()]
    assert f'mean "{GO}"' in caplog.text


def test_two_features_that_want_one_key_get_one_notice_naming_both(engine, add, caplog):
    for name, tag in [("jump", GO), ("brake", STOP)]:
        buttons = f'buttons = [{{ tag = "{tag}", keys = ["space"] }}]'
        action = f'{{ type = "gamefeatures_input:AddInput", {buttons} }}'
        add(name, f'requires = ["input"]\ntags."{tag}" = ""', [action])
    game = engine.open(enable=["jump", "brake"])
    for name in ("Ada", "Bo"):
        game.add_player(name)
    game.advance(ticks=1)
    (notice,) = caplog.messages
    assert f'brake ({STOP}) and jump ({GO}) both use the key "space" at priority 0' in notice


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"key": "spacebar"}, 'Did you mean "space"'),
        ({"more": ", trigger = { hold = -1 }"}, "`hold` is a number of seconds"),
        ({"more": ', trigger = "presed"'}, 'Did you mean "pressed"'),
        ({"more": ", modifiers = [{ dead_zone = 1 }]"}, "`dead_zone` is from 0"),
        ({"more": ", modifiers = [{ scale = [1, 1e308] }]"}, "`scale` is from"),
    ],
)
def test_a_bad_context_is_refused_when_it_loads(engine, jumper, keys, message):
    with pytest.raises(FeatureError, match=rf"jump/input/keys.toml: `buttons\[0\].*{message}"):
        engine.features.load(jumper(**keys))


def test_a_chord_is_hidden_with_its_other_key(player, keys, bind, scope):
    bind(ButtonBinding(GO, ["s"], trigger=Chord("left_ctrl")), ButtonBinding(STOP, ["s"]))
    with scope.child() as menu:
        bind(ButtonBinding("Input.Crouch", ["left_ctrl"]), priority=1, scope=menu)
        keys.press("left_ctrl")
        keys.press("s")
        assert (player.holds(GO), player.holds(STOP), keys.keys_for(GO)) == (False, True, [])
        keys.release("s")
    keys.press("s")
    assert (player.holds(GO), player.holds(STOP)) == (True, False)
    bind(ButtonBinding("Input.Crouch", ["left_ctrl"]), priority=1)
    assert not player.holds(GO)


def rebind(line):
    Path("gamefeatures.toml").write_text(f'[patches."input/keys".rebind]\n{line}')


def test_a_swap_reaches_the_other_key_of_a_chord(game, player, keys, jumper, caplog):
    rebind('"input.GO" = { Left-Ctrl = "Left Alt" }')
    game.set_experience(enable=[jumper(more=', Trigger = { CHORD = "LEFT_CTRL" }')])
    keys.press("left_alt")
    keys.press("space")
    assert (player.holds(GO), caplog.messages) == (True, [])


@pytest.mark.parametrize(
    ("line", "notice"),
    [
        (f'"{GO}" = {{ j = "space" }}', f'{GO} has no key "j" to swap. Its keys are: space.'),
        (f'"{MOVE}" = ["j"]', f"{MOVE} is an axis, so a list of keys cannot rebind it."),
    ],
)
def test_a_rebinding_that_does_nothing_gets_a_notice(game, keys, jumper, caplog, line, notice):
    rebind(line)
    game.set_experience(enable=[jumper()])
    game.advance(ticks=1)
    (said,) = caplog.messages
    assert said.startswith(notice)


FRENCH = KeyboardLayout({"q": "a", "a": "q", "w": "z", "z": "w", "quote": "ù"})


def test_hints_show_the_labels_of_the_keyboard_in_use(world, scope, player, keys, bind):
    bind(ButtonBinding(GO, ["w", "quote", "space"]))
    with scope.child() as brief:
        world.provide(brief, KeyboardLayout, FRENCH)
        keys.press("w")
        assert (keys.keys_for(GO), player.holds(GO)) == (["z", "ù", "space"], True)
    assert keys.keys_for(GO) == ["w", "quote", "space"]


def test_a_player_rebinds_to_the_labels_of_their_own_keyboard(game, player, keys, jumper):
    game.world.provide(game.scope, KeyboardLayout, FRENCH)
    game.set_experience(enable=[jumper()])
    rebind(f'"{GO}" = ["a", "j"]\n"{MOVE}" = {{ space = "z" }}')
    game.set_experience(enable=["jump"])
    keys.press("q")
    keys.press("w")
    assert (player.holds(GO), player.axis(MOVE), keys.keys_for(GO)) == (True, (2, 0), ["a", "j"])
