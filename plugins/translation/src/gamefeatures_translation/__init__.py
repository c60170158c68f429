"""Translations in gettext's `.po` files, in each player's own language."""

from gamefeatures_translation.choice import choose_language, language_of, locale_folders
from gamefeatures_translation.coverage import untranslated
from gamefeatures_translation.files import languages

__all__ = ["choose_language", "language_of", "languages", "locale_folders", "untranslated"]
