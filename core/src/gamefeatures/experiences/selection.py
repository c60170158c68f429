"""Which features a game has: each layer switches some on and some off, and the later one wins."""

import logging
from collections.abc import Collection, Iterable, Sequence

from gamefeatures.kernel.base.errors import DataError, FeatureError, GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.data.decode import Place
from gamefeatures.kernel.discovery.catalog import Catalog
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.resolver import Company, chain_to, check_together, ordered
from gamefeatures.kernel.features.loader import Loader

log = logging.getLogger("gamefeatures")


class Selection:
    """Gathers the features that a game's layers switch on and off."""

    def __init__(self, catalog: Catalog, following: bool, missing: Collection[str]) -> None:
        self.disabled: dict[FeatureRecord, Place] = {}
        self.wished: dict[FeatureRecord, str] = {}
        """The mods that a lenient layer enables, each with the reason. They may be skipped."""
        self._catalog = catalog
        self._following, self._missing = following, missing
        self._enabled: dict[FeatureRecord, str] = {}
        self._essential: dict[FeatureRecord, str] = {}
        self._blanket: set[FeatureRecord] = set()
        self._refused: set[FeatureRecord] = set()
        """What was disabled here, before another game was followed."""

    def insist(self, feature: FeatureRecord, reason: str) -> None:
        """Switch on a feature that holds part of the game itself."""
        self._essential.setdefault(feature, reason)

    def layer(
        self,
        place: Place,
        enable: Iterable[str],
        disable: Iterable[str] = (),
        blanket: bool = False,
        lenient: bool = False,
    ) -> None:
        """Apply one layer. A `blanket` one, for all experiences, yields to essentials."""
        if self._following:  # What is missing is the other side's, or `follow` will say so.
            enable, disable = (
                filter(self._catalog.find, enable),
                filter(self._catalog.find, disable),
            )
        enable = (e for e in enable if normal_name(e) not in self._missing or self._catalog.find(e))
        enabled = dict.fromkeys(self._installed(name, place) for name in enable)
        for feature in enabled:
            is_wish = lenient and feature.source.mod
            (self.wished if is_wish else self._enabled)[feature] = f"enabled by {place}"
            self.disabled.pop(feature, None)
        for name in disable:
            if (found := self._catalog.find(name)) is None:
                advice = self._catalog.advice(name)
                log.warning(
                    '%s: `disable` names "%s", which is not installed.%s', place, name, advice
                )
                continue
            if found in enabled:
                raise place.error(f'"{found.name}" is both enabled and disabled.')
            self._enabled.pop(found, None)
            self.wished.pop(found, None)
            self.disabled[found] = place
            (self._blanket.add if blanket else self._blanket.discard)(found)

    def add(self, feature: FeatureRecord, reason: str) -> None:
        self._enabled[feature] = reason

    @property
    def roots(self) -> dict[FeatureRecord, str]:
        """Those that are wanted for their own sake, each with the reason."""
        return self._enabled | self._essential

    def follow(
        self, features: list[FeatureRecord], place: Place, loader: Loader, keep_own: bool
    ) -> None:
        """Have exactly these features; and with `keep_own`, the `client` ones with their needs."""
        own = {
            f: why
            for f, why in self._enabled.items()
            if keep_own and f.manifest.side == "client" and not f.cosmetic
        }
        self._refused = set(self.disabled)
        self._enabled = own | dict.fromkeys(features, f"enabled by {place}")
        kept = {*features, *loader.needed(own)}
        others = [
            f
            for f in self._catalog.registered()
            if f not in kept and f.manifest.side == "both" and not f.cosmetic
        ]
        self.disabled, self._blanket = dict.fromkeys(others, place), set(others)

    def add_cosmetics(self, names: Iterable[str], place: Place, loader: Loader) -> None:
        """After `follow`, add the cosmetic features among these that fit. None can stop a game."""
        company = Company(present := set(loader.needed(self.roots)))
        for feature in filter(None, map(self._catalog.find, names)):
            if feature.cosmetic and feature not in self._refused:
                try:
                    new = {*loader.needed([feature])} - present
                    company.check(new)
                    if lacking := [
                        e.name for e in new if not e.cosmetic and e.manifest.side != "client"
                    ]:
                        raise FeatureError(f"it requires {min(lacking)}, which the game lacks.")
                except GameFeaturesError as error:
                    log.warning('"%s" is left out: %s', feature.name, error)
                else:
                    present |= new
                    company.add(new)
                    self._enabled[feature] = f"enabled by {place}"

    def finish(self, loader: Loader, order: Sequence[str]) -> dict[FeatureRecord, str]:
        """Return the features in activation order, each with the reason for it."""
        for feature, reason in self._essential.items():
            place = self.disabled.pop(feature, None)
            if place is not None and feature not in self._blanket:
                raise place.error(f'"{feature.name}" cannot be disabled: it {reason}.')
        reasons = self.roots
        needers = loader.needed(reasons)
        for feature, needer in needers.items():
            if feature in self.disabled:
                chain = chain_to(feature, needers)
                raise FeatureError(
                    f'{self.disabled[feature]} disables "{feature.name}", but '
                    f"{' requires '.join(chain)}. Disable {chain[0]} too, or keep {feature.name}."
                )
            if needer and feature not in reasons:
                reasons[feature] = f"required by {needer.name}"
        check_together(needers)
        return {feature: reasons[feature] for feature in ordered(needers, order)}

    def _installed(self, name: str, place: Place) -> FeatureRecord:
        feature = self._catalog.find(name)
        if feature is None:
            raise DataError(
                f'{place}: `enable` names "{name}", which is not installed.'
                + self._catalog.advice(name)
            )
        return feature
