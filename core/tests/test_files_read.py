from gamefeatures.files import files_read
from gamefeatures.testing import advance_until


def test_the_files_of_a_game_are_known_whichever_thread_read_them(engine, write, tmp_path):
    fog = write("fog", files={"effects/damp.toml": "duration = 1", "notes.txt": ""})
    (tmp_path / "hall.toml").write_text('levels = [{ map = "cellar.toml", load = "code" }]')
    (tmp_path / "cellar.toml").write_text("")
    with files_read() as paths:
        game = engine.open("./hall.toml", enable=[fog], wait=False)
        while game.state != "loaded":
            engine.poll()
        level = game.world.levels.load(game.world.scope, "cellar")
        advance_until(game, lambda: level.state == "visible")
    engine.features["fog"].read("notes.txt")
    assert {p.relative_to(tmp_path).as_posix() for p in paths if p.is_relative_to(tmp_path)} == {
        *("hall.toml", "cellar.toml", "mods/fog/feature.toml", "mods/fog/effects/damp.toml")
    }
