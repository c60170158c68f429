"""Looking text up: whose translation counts, and what becomes of a bad one."""

from pathlib import Path

import pytest

from gamefeatures import Engine, GameFeaturesError, Widget
from gamefeatures.testing import check_feature
from gamefeatures_translation import choose_language, languages

POLISH = """\
msgid ""
msgstr ""
"Plural-Forms: nplurals=3; plural={rule};\\n"

msgid "{{n}} egg"
msgid_plural "{{n}} eggs"
msgstr[0] "jajko"
msgstr[1] "{{n}} jajka"
msgstr[2] "{{n}} jajek"

msgid "Barn"
msgstr "Stodoła"
"""
RULE = "(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2)"
GOOD = POLISH.format(rule=RULE)


def entry(text, translation):
    return f'msgid "{text}"\nmsgstr "{translation}"\n'


@pytest.fixture
def pack(write):
    def pack(text, name="pack", path="pl/farm.po"):
        return write(name, files={f"locale/{path}": text})

    return pack


@pytest.fixture
def polish(engine):
    engine.features.load("translation")
    return lambda *enable: engine.open("?translation.language=pl", enable=enable)


def eggs(game, n):
    return game.tr("{n} egg", "{n} eggs", n=n)


def test_without_the_plugin_text_is_only_filled_in(game):
    assert [eggs(game, n) for n in (0, 1, 2)] == ["0 eggs", "1 egg", "2 eggs"]
    assert game.tr("{a} {b} {a.real}", a="{b}", b=1) == "{b} 1 {a.real}"
    with pytest.raises(GameFeaturesError, match="needs a number as `n`"):
        game.tr("egg", "eggs")


def test_plurals_follow_the_files_rule(polish, pack):
    game = polish(pack(GOOD))
    found = [eggs(game, n) for n in (1, 22, 12, -2, 1.5, float("inf"))]
    assert found == ["jajko", "22 jajka", "12 jajek", "-2 jajka", "1.5 jajek", "inf eggs"]


def test_a_translation_comes_and_goes_with_its_feature_and_the_last_wins(engine, polish, pack):
    own, first = pack(entry("Barn", "own"), "farm"), pack(entry("Barn", "first"), "a")
    game, seen = polish(), []
    for enable in ([], [own, first], [own, first, pack(entry("Barn", "last"), "b")], []):
        game.set_experience(enable=enable)
        seen.append(game.tr("Barn"))
    assert seen == ["Barn", "first", "last", "own"]
    assert (engine.features["a"].cosmetic, "pl" in languages(engine)) == (True, True)


def test_a_context_keeps_two_meanings_apart_and_a_guess_is_not_shown(polish, pack):
    text = 'msgctxt "verb"\n' + entry("Milk", "Doić") + entry("Milk", "Mleko")
    game = polish(pack(text + "#, fuzzy\n" + entry("Barn", "Bar")))
    assert [game.tr("Milk", context="verb"), game.tr("Milk")] == ["Doić", "Mleko"]
    assert game.tr("Barn") == "Barn"


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        ("pt_BR.UTF-8", ["Celeiro", "Vaca"]),
        ("pt-PT", ["Palheiro", "Vaca"]),
        ("xx:pt", ["Palheiro", "Vaca"]),
        ("en_GB:pt", ["Barn", "Cow"]),
        ("C.UTF-8", ["Barn", "Cow"]),
        ("../pt", ["Barn", "Cow"]),
    ],
)
def test_the_language_is_the_systems_with_a_region_before_it(
    engine, pack, monkeypatch, system, expected
):
    monkeypatch.setenv("LANGUAGE", system)
    pack(entry("Barn", "Palheiro") + entry("Cow", "Vaca"), path="pt/farm.po")
    folder = pack(entry("Barn", "Celeiro"), path="pt-BR/LC_MESSAGES/farm.po")
    engine.features.load("translation")
    game = engine.open(enable=[folder])
    assert [game.tr("Barn"), game.tr("Cow")] == expected


def test_a_choice_outweighs_the_setting_in_its_own_engine(engine, polish, pack):
    game = polish(pack(GOOD))
    with Engine() as other:
        choose_language(other, "en")
        assert game.tr("Barn") == "Stodoła"
    choose_language(engine, "en")
    assert game.tr("Barn") == "Barn"


def test_inside_a_tick_only_a_widget_translates(polish, pack):
    game, seen = polish(pack(GOOD)), []
    widget = game.add_player("Ada").hud.add(game.world.scope, Widget(), "HUD.Slot.Top")
    game.world.after(game.world.scope, 0, lambda: seen.extend([game.tr("Barn"), widget.tr("Barn")]))
    game.advance(ticks=2)
    assert seen == ["Barn", "Stodoła"]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("{n} jajka", "{n.__class__} jajka", 5, "{n.__class__} is not a placeholder"),
        ("{n} jajka", "{n:>999999999} jajka", 5, "is not a placeholder"),
        ("{n} jajek", "", 5, "msgstr[2] is empty"),
        ('"{n} jajka"', '"{n} jajka', 8, "between two quotes"),
        (RULE, "__import__('os').getcwd()", 3, "plural rule"),
        (RULE, "n", 3, "from 0 to 2"),
        (RULE, "1/(n-5) > 0", 3, "plural rule"),
        (RULE, "(" * 99 + "n" + ")" * 99, 3, "plural rule"),
        ("nplurals=3", "nplurals=9999999999", 1, "nplurals is from 1 to 10"),
        ("nplurals=3", "nplurals=INTEGER", 1, "the header cannot be read"),
    ],
)
def test_a_bad_entry_falls_back_and_the_check_names_its_line(
    polish, pack, caplog, old, new, line, words
):
    game = polish(folder := pack(GOOD.replace(old, new)))
    assert (eggs(game, 2), game.tr("Barn")) == ("2 eggs", "Stodoła")
    assert caplog.text.count("pack/locale/pl/farm.po") == 1
    (problem,) = check_feature(folder)
    assert problem.message.startswith(f"pack/locale/pl/farm.po: line {line}: ")
    assert words in problem.message


@pytest.mark.parametrize(
    ("text", "path", "words"),
    [
        (entry("{who} wins", "{who wygrywa"), "pl/farm.po", "lacks the placeholder {who}"),
        (entry("a", "b") + entry("a", "c"), "pl/farm.po", "line 3: line 1 has this text already"),
        (GOOD, "pl.po", "nothing will read this file"),
        (GOOD, "polish/farm.po", "nothing will read this file"),
    ],
)
def test_the_check_names_other_slips(pack, text, path, words):
    (problem,) = check_feature(pack(text, path=path))
    assert words in problem.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_may_be_saved_as_on_windows(polish, pack, encoding):
    folder = pack("")
    Path(folder, "locale/pl/farm.po").write_text(GOOD, encoding, newline="\r\n")
    assert polish(folder).tr("Barn") == "Stodoła"


def test_a_reload_reads_the_file_again(engine, polish, pack):
    game = polish(pack(GOOD))
    assert game.tr("Barn") == "Stodoła"
    pack(entry("Barn", "Obora"))
    engine.features.reload("pack", ["locale/pl/farm.po"])
    assert game.tr("Barn") == "Obora"
