"""The keys by which a game or a feature presents itself."""

from pathlib import Path

import pytest

from gamefeatures import Credits, DataError, Engine, Face, Offer
from gamefeatures.testing import check_feature


def test_a_manifest_gives_a_face_credits_and_offers(engine, write):
    manifest = """
        first_map = "sky"
        icon = "icon.png"
        authors = ["Ada"]
        settings.star_count = 3
        limits.star_count.max = 9
        offers.star-count = "Stars"
    """
    feature = engine.features[engine.features.register(write("red_comet", manifest))]
    assert feature.face == Face(first_map="/red_comet/sky", icon="red_comet/icon.png")
    assert (feature.title, feature.credits) == ("Red comet", Credits(("Ada",)))
    assert feature.offers == {"star_count": Offer("Stars", 3, float("-inf"), 9)}
    assert engine.features["input"].credits.license == "MIT"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('colours.accent = "red"', "six hex digits"),
        ('colours.acent = "#ffffff"', 'Did you mean "accent"'),
        ('fonts = ["a.png"]', "is not a font"),
        ('choose = ["level"]', "choose"),
    ],
)
def test_a_bad_face_is_refused_in_both_files(engine, write, line, cause):
    with pytest.raises(DataError, match=cause):
        engine.features.register(write("comet", line))
    Path("gamefeatures.toml").write_text(line)
    with pytest.raises(DataError, match=cause):
        Engine()


def test_a_projects_id_outlasts_its_title_and_is_no_other_projects():
    def id_of(folder, more=""):
        (file := Path(folder, "gamefeatures.toml")).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'first_map = "/comet/sky"\n{more}')
        with Engine(project=file) as engine:
            return engine.face().id

    assert id_of("a/comet") == id_of("a/comet", 'title = "Nova"') != id_of("b/comet")
    assert id_of("moved", f'id = "{id_of("a/comet")}"') == id_of("a/comet")
    with pytest.raises(DataError, match="names a folder"):
        id_of("c", 'id = "../comet"')


def test_a_missing_file_or_setting_is_named(engine, write):
    (problem,) = check_feature(write("comet", 'icon = "gone.png"'), seconds=0)
    assert '`icon`: there is no file "comet/gone.png"' in str(problem)
    with pytest.raises(DataError, match="no such setting"):
        engine.features.register(write("moon", 'offers.size = "Size"'))
    Path("gamefeatures.toml").write_text('fonts = ["gone.ttf"]')
    with pytest.raises(DataError, match=r'there is no file "gone\.ttf"'):
        engine.face()


def test_data_files_are_listed_by_title_for_a_setting_that_names_one(engine):
    kind = engine.features["outpost"].offers["difficulty"].names
    assert [each.title for each in engine.data_files(kind)] == ["Easy", "Normal", "Hard"]
