"""`gamefeatures translate`."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from gamefeatures import DataError
from gamefeatures_translation import untranslated
from gamefeatures_translation.command import translate

MANIFEST = """
name = "farm"
description = "A farm."
settings.egg_price = 3
offers.egg_price = "Egg price"
tags."Item.Egg" = "Not for players."
actions = [{ type = "AddWidgets", widgets = [{ type = "farm:Sign", label = "Shop" }] }]
"""
CODE = """
raise SystemExit("Extracting runs no code.")
translatable("sold")
self.tr("{n} egg", "{n} eggs", n=2), game.tr("Hello, {who}", who="Ada"), game.tr(other)
tr("Open" if day else "Shut", context="shop")
"""
FILES = {"crops/corn.toml": 'name = "Corn"\nhint = "Water it"', "maps/north_field.toml": ""}
PO = Path("mods/farm/locale/de/farm.po")


@pytest.fixture
def farm(write):
    return write("farm", MANIFEST, FILES, CODE)


@pytest.fixture
def run(engine):
    return lambda *args: CliRunner().invoke(translate, args, obj=engine, catch_exceptions=False)


def change(path, old, new):
    text = Path(path).read_text("utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), "utf-8")


def test_text_is_found_in_code_the_manifest_data_and_the_names_of_maps(engine, farm):
    engine.features.register(farm)
    assert untranslated(engine, "farm", "de", keys=["hint"]) == [
        *("sold", "{n} egg", "Hello, {who}", "Open", "Shut", "Corn", "Water it"),
        *("A farm.", "Shop", "Egg price", "North field"),
    ]


def test_updating_loses_no_work(farm, run):
    run(farm, "de")
    change(PO, 'msgid "Corn"\nmsgstr ""', '# Not "Korn".\nmsgid "Corn"\nmsgstr "Mais"')
    change(PO, 'msgid "Open"\nmsgstr ""', 'msgid "Open"\nmsgstr "Geöffnet"')
    change(PO, 'msgstr[0] ""\nmsgstr[1] ""', 'msgstr[0] "Ei"\nmsgstr[1] "Eier"')
    change(PO, '8bit\\n"', '8bit\\n"\n"X-Editor: mine\\n"')
    change(PO, 'msgid ""\n', '# My notes.\nmsgid ""\n')
    assert "3 of 10 translated" in run(farm).output
    done = PO.read_bytes()
    assert b"# My notes." in done
    assert b"X-Editor: mine" in done
    assert b'# Not "Korn".' in done
    Path(farm, "__init__.py").write_text("")
    change(f"{farm}/crops/corn.toml", "Corn", "Maize")
    run(farm)
    assert "0 of 5 translated" in run(farm).output
    assert '#~ msgstr "Mais"' in PO.read_text("utf-8")
    Path(farm, "__init__.py").write_text(CODE)
    change(f"{farm}/crops/corn.toml", "Maize", "Corn")
    run(farm)
    assert PO.read_bytes() == done


def test_a_file_that_cannot_be_read_whole_is_left_alone(farm, run):
    run(farm, "de")
    change(PO, 'msgid "Corn"\nmsgstr ""', 'msgid "Corn"\nmsgstr "Mais')
    before = PO.read_bytes()
    with pytest.raises(DataError, match=r"farm.po: line \d+: .* Nothing was written"):
        run(farm, "fr")
    assert (PO.read_bytes(), Path(farm, "locale/fr").exists()) == (before, False)


def test_a_language_that_babel_does_not_know_keeps_its_plural_rule(farm, run):
    run(farm, "tlh")
    po = Path(farm, "locale/tlh/farm.po")
    change(po, "plural=(n != 1)", "plural=(n > 7)")
    run(farm)
    assert "plural=(n > 7)" in po.read_text("utf-8")


def test_a_language_is_no_path(farm, run):
    with pytest.raises(DataError, match="not the code of a language"):
        run(farm, "../de")


def test_a_mod_that_is_only_a_translation_is_made(engine, cli):
    cli("translate", "shooter_dash", "pl", "--into", "polski")
    assert "nplurals=3" in Path("polski/locale/pl/shooter_dash.po").read_text("utf-8")
    assert engine.features[engine.features.register("./polski")].cosmetic
