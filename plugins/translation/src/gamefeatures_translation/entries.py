"""The translations of a `.po` file that are safe to show, and why the others are not."""

from __future__ import annotations

import gettext
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from babel.messages import Message

from gamefeatures_translation.po import DAMAGED, PoCatalog

Key = tuple[str, str]
"""A context, and the original text."""
Rule = Callable[[int], int]

_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_COUNTS_TO_TRY = (*range(201), 1000, 1001, 10**6)


class Entry(NamedTuple):
    """One translation. Only one with plural forms has a rule."""

    forms: Sequence[str]
    rule: Rule | None

    def form(self, n: float | None) -> str | None:
        if self.rule is None or n is None:
            return self.forms[0] if self.rule is None and n is None else None
        try:
            # gettext has rules only for whole numbers. A fraction is most often like the last form.
            return self.forms[self.rule(abs(int(n))) if n == int(n) else -1]
        except (ArithmeticError, LookupError, ValueError):
            return None


class Entries(NamedTuple):
    """What one file holds."""

    usable: dict[Key, Entry]
    problems: list[str]


@lru_cache(maxsize=256)
def entries_in(text: str, label: str, language: str) -> Entries:
    catalog, usable = PoCatalog(text, language), {}
    flaws, rule = dict(catalog.flaws), None if catalog.has_bad_header else _rule(catalog)
    if rule is None and not catalog.has_bad_header:
        line = text.count("\n", 0, max(0, text.lower().find("plural-forms"))) + 1
        flaws[line] = (
            f"the plural rule must give a number from 0 to {catalog.num_plurals - 1} for each n, "
            'as in "nplurals=2; plural=(n != 1);".'
        )
    for message in catalog:
        originals, forms, line = _texts(message.id), _texts(message.string), message.lineno or 0
        is_unfinished = not (message.id and any(forms)) or message.fuzzy
        if is_unfinished or DAMAGED in "".join([*originals, *forms, message.context or ""]):
            continue
        if message.pluralizable and rule is None:
            continue
        if flaw := _flaw(originals, forms):
            flaws[line] = flaw
        else:
            usable[key_of(message)] = Entry(forms, rule if message.pluralizable else None)
    return Entries(usable, [f"{label}: line {line}: {flaws[line]}" for line in sorted(flaws)])


def key_of(message: Message) -> Key:
    return message.context or "", _texts(message.id)[0]


def _texts(value: str | Sequence[str] | None) -> Sequence[str]:
    return [value or ""] if value is None or isinstance(value, str) else value


def _rule(catalog: PoCatalog) -> Rule | None:
    try:
        rule = gettext.c2py(catalog.plural_expr)  # It takes only arithmetic on n.
        return rule if all(0 <= rule(n) < catalog.num_plurals for n in _COUNTS_TO_TRY) else None
    except (ArithmeticError, SyntaxError, ValueError):
        return None


def _flaw(originals: Sequence[str], forms: Sequence[str]) -> str | None:
    known = {each for text in originals for each in _PLACEHOLDER.findall(text)}
    # A plural form may spell its number out.
    optional = {"{n}"} if len(originals) > 1 else set()
    for index, form in enumerate(forms):
        used = set(_PLACEHOLDER.findall(form))
        if not form:
            return f"msgstr[{index}] is empty. Give all {len(forms)} plural forms."
        if unknown := used - known - optional:
            has = ", ".join(sorted(known)) or "none"
            return f"{min(unknown)} is not a placeholder of the original, which has {has}."
        if lost := known - used - optional:
            return f"the translation lacks the placeholder {min(lost)}."
    return None
