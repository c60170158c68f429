"""Makes the contents of `.pot` and `.po` files."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable

from babel.messages import Catalog
from babel.messages.pofile import write_po

from gamefeatures import DataError
from gamefeatures_translation.entries import key_of
from gamefeatures_translation.extraction import Found
from gamefeatures_translation.po import PoCatalog

# Babel's stand-ins for what nobody has filled in, and the time, which would change each run.
_EMPTY_HEADERS = re.compile(
    rb'^"(POT-Creation-Date|Generated-By|[\w-]+: .*(EMAIL@ADDRESS|YEAR-MO-DA|LL@li\.org)).*\n',
    re.MULTILINE,
)


def template_of(name: str, version: str, texts: Iterable[Found]) -> Catalog:
    template = Catalog(project=name, version=version, header_comment="", fuzzy=False)
    for each in texts:
        text = (each.text, each.plural) if each.plural else each.text
        # With no line numbers, a file changes only when its text does.
        template.add(text, locations=[(each.path, 0)], context=each.context or None)
    return template


def updated(text: str, label: str, language: str, template: Catalog) -> Catalog:
    """Return a file's catalog with the template's texts. Those that have gone stay as comments."""
    catalog = PoCatalog(text, language)
    for line, flaw in sorted(catalog.flaws.items()):
        raise DataError(f"{label}: line {line}: {flaw} Nothing was written, or work would be lost.")
    wanted = {key_of(each): each for each in template if each.id}
    for key, old in list(catalog.obsolete.items()):
        if key_of(old) in wanted and not catalog.get(old.id, old.context):
            catalog[old.id] = catalog.obsolete.pop(key)
    for old in catalog:
        new = wanted.get(key_of(old))
        if new and old.pluralizable and not new.pluralizable:  # Only its first form will stay.
            old.user_comments += filter(None, (old.string or ())[1:])
    catalog.update(template, no_fuzzy_matching=True)
    catalog.obsolete = {
        k: e for k, e in catalog.obsolete.items() if any(e.string or "") or e.user_comments
    }
    catalog.project, catalog.version = template.project, template.version
    return catalog


def file_of(catalog: Catalog) -> bytes:
    stream = io.BytesIO()
    write_po(stream, catalog, width=0, include_lineno=False)
    return _EMPTY_HEADERS.sub(b"", stream.getvalue()).strip() + b"\n"
