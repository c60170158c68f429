"""What the names in data files mean: references to code, and declared tags and attributes."""

import importlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gamefeatures.basics.errors import PLUGIN_ERRORS, DataError, describe, did_you_mean
from gamefeatures.basics.names import Spellings, spelling_in
from gamefeatures.basics.tags import check_tag, lineage, tag_key
from gamefeatures.features.catalog import Catalog

_MOST_REDIRECTS = 100


@dataclass(frozen=True)
class Builtins:
    """What the core itself declares. It comes from above, since it names every layer's classes."""

    names: Mapping[str, type]
    tags: Iterable[str]
    kinds: Mapping[str, type]


class _Declarations:
    """What all registered features declare, keyed in lower case."""

    def __init__(self, catalog: Catalog, core_tags: Iterable[str]) -> None:
        self.revision = catalog.revision
        features = catalog.already_registered()[::-1]
        tags = [*(tag for each in features for tag in each._manifest.tags), *core_tags]
        self.tags = {level.casefold(): level for tag in tags for level in lineage(tag)}
        self.attributes = {a.casefold(): a for each in features for a in each._manifest.attributes}
        self.tag_keys, self.attribute_keys = Spellings(self.tags), Spellings(self.attributes)
        self._redirects: dict[str, dict[str, str]] = {}
        for feature in features:
            for old, new in feature._manifest.redirects.items():
                self._redirects.setdefault(old.casefold(), {})[feature.name] = new

    def redirect(self, tag: str) -> str | None:
        """Return a tag's next name. Its parent's redirect moves it too, unless it is declared."""
        for level in lineage(tag):
            if targets := self._redirects.get(level.casefold()):
                if len({new.casefold() for new in targets.values()}) > 1:
                    claims = " and ".join(f'{by} to "{new}"' for by, new in sorted(targets.items()))
                    raise DataError(f'The tag "{level}" is redirected twice: by {claims}.')
                return next(iter(targets.values())) + tag[len(level) :]
            if tag.casefold() in self.tags:
                break
        return None


class Names:
    def __init__(self, catalog: Catalog, builtins: Builtins) -> None:
        self._catalog = catalog
        self._builtins = builtins
        self._declared: _Declarations | None = None

    def resolve(self, reference: str) -> object:
        module, colon, path = reference.partition(":")
        if not colon:
            reference = spelling_in(self._builtins.names, reference)
            if reference not in self._builtins.names:
                hint = did_you_mean(reference, self._builtins.names)
                raise DataError(
                    f'The core has no "{reference}".{hint} A plugin\'s is written "module:Name".'
                )
            return self._builtins.names[reference]
        found: object = self.import_module(module)
        for name in path.split("."):
            if not hasattr(found, name):
                raise DataError(f'{module} has no "{path}".{did_you_mean(name, dir(found))}')
            found = getattr(found, name)
        return found

    def import_module(self, name: str) -> object:
        self._catalog.bring_forward()
        try:
            return importlib.import_module(name)
        except PLUGIN_ERRORS as error:
            packages = (feature._source.package for feature in self._catalog)
            missing = isinstance(error, ModuleNotFoundError) and error.name == name
            hint = did_you_mean(name, packages) if missing else ""
            raise DataError(f'importing "{name}" failed: {describe(error)}.{hint}') from error

    def tag(self, tag: str) -> str:
        """Return a tag as it was declared, after redirects. Declaring one declares its parents."""
        declared = self._declarations()
        trail = [check_tag(tag)]
        while new := declared.redirect(trail[-1]):
            if len(trail) > _MOST_REDIRECTS:
                raise DataError(
                    f"The redirects of {' -> '.join(trail[:4])} never end, "
                    f"or not within the limit of {_MOST_REDIRECTS}."
                )
            trail.append(new)
        if (key := declared.tag_keys.of(tag_key(trail[-1]))) not in declared.tags:
            if self._catalog.read_all():
                return self.tag(tag)
            via = f', to which "{tag}" redirects' if len(trail) > 1 else ""
            raise DataError(
                f'No registered feature declares the tag "{trail[-1]}"{via}.'
                f"{did_you_mean(trail[-1], declared.tags.values())} "
                "Declare it under [tags] in feature.toml."
            )
        return declared.tags[key]

    def attribute(self, name: str) -> str:
        declared = self._declarations()
        if (key := declared.attribute_keys.of(name.casefold())) not in declared.attributes:
            if self._catalog.read_all():
                return self.attribute(name)
            raise DataError(
                f'No registered feature declares the attribute "{name}".'
                f"{did_you_mean(name, declared.attributes.values())} "
                "Declare it under [attributes] in feature.toml."
            )
        return declared.attributes[key]

    def _declarations(self) -> _Declarations:
        if self._declared is None or self._declared.revision != self._catalog.revision:
            self._declared = _Declarations(self._catalog, self._builtins.tags)
        return self._declared
