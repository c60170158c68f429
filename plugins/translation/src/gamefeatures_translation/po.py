"""Reads a `.po` file with Babel, and notes what Babel would drop or misread in silence."""

from __future__ import annotations

import contextlib
import io
import re
from collections.abc import Iterable
from typing import Any

from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileParser

DAMAGED = "\0"
"""Stands in an entry for a line that could not be read. No file that was read as text has it."""

_MOST_FORMS = 10
_KEYWORD = re.compile(r"(msgctxt|msgid_plural|msgid|msgstr(?:\[\d\d?\])?|)\s*(.*)")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"')


class PoCatalog(Catalog):
    """The entries of one file's text, and its flaws."""

    _num_plurals: Any

    def __init__(self, text: str, language: str) -> None:
        super().__init__(fuzzy=False, header_comment="")
        self.flaws: dict[int, str] = {}
        """What is wrong, by line."""
        self.has_bad_header = False
        self._own_headers: list[tuple[str, str]] = []
        lines = enumerate(io.StringIO(text, newline=None), 1)
        parser = _Parser(self)
        self._speak(language)
        try:
            parser.parse([self._readable(number, line.strip()) for number, line in lines])
        except (ValueError, LookupError, TypeError):
            self.flaws[parser.offset + 1] = "this entry cannot be read, nor any after it."
        self._speak(language)  # The folder decides, whatever the header says.
        self.charset = "utf-8"

    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        """Babel would drop an editor's own, and the plural rule of a language that it lacks."""
        *known, last = self._get_mime_headers()  # The last one's line feed ends them all.
        headers = dict([*known, *self._own_headers, ("Plural-Forms", self.plural_forms)])
        return [*headers.items(), last]

    @mime_headers.setter
    def mime_headers(self, value: Iterable[tuple[str, str]]) -> None:
        headers = list(value)
        self._own_headers = [each for each in headers if each[0].startswith("X-")]
        self._set_mime_headers(headers)

    def __setitem__(self, id: Any, message: Message) -> None:
        line = message.lineno or 0
        if id and (first := self.get(id, message.context)):
            self.flaws[line] = f"line {first.lineno} has this text already. Keep one."
        try:
            super().__setitem__(id, message)
            if not 1 <= self.num_plurals <= _MOST_FORMS:
                raise ValueError(f"nplurals is from 1 to {_MOST_FORMS}")
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            self.flaws[line] = f"the header cannot be read: {error}."
            self.has_bad_header, self._num_plurals = True, _MOST_FORMS

    def _speak(self, language: str) -> None:
        with contextlib.suppress(ValueError):
            self.locale = language

    def _readable(self, number: int, line: str) -> str:
        if not line or line[0] == "#" or not (parts := _KEYWORD.match(line)):
            return line
        if _QUOTED.fullmatch(parts[2]):
            return f"{parts[1]} {parts[2]}"
        self.flaws[number] = 'expected text between two quotes, with \\" for a quote inside it.'
        return f'{parts[1]} "{DAMAGED}"'


class _Parser(PoFileParser):
    catalog: PoCatalog

    def _invalid_pofile(self, line: object, lineno: int, msg: str) -> None:
        # Babel would either print this, or give up the whole file.
        self.catalog.flaws.setdefault(lineno + 1, f"{msg}.")
