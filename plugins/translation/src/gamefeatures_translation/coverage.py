"""Tells what is still to be translated."""

from collections.abc import Collection

from gamefeatures import Engine, normal_name
from gamefeatures_translation.extraction import texts_of
from gamefeatures_translation.files import po_files_of


def untranslated(
    engine: Engine, feature: str, language: str, *, keys: Collection[str] = ()
) -> list[str]:
    """Return a feature's texts for which no known feature has a usable entry in a language.

    It is meant for a test. `keys` are as for `translate --key`.
    """
    subject = engine.features[feature]
    done = {
        (key, entry.rule is not None)
        for holder in engine.features
        for each in po_files_of(holder)
        if (each.language, each.subject) == (normal_name(language), subject.name)
        for key, entry in each.read().usable.items()
    }
    found = texts_of(engine, subject, keys)
    return [*{e.text: None for e in found if ((e.context, e.text), bool(e.plural)) not in done}]
