"""The patterns that imports of files were told to leave out. They are stored, and cover later imports too."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache

from django.db import transaction
from django.utils.translation import gettext as _
from pathspec import GitIgnoreSpec

from provenance.errors import Refused
from provenance.ingest.declarations import at_or_above
from provenance.models import Exclusion
from provenance.text.characters import storable


@lru_cache(maxsize=100)
def compiled(*patterns: str) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)
    except (ValueError, re.error) as error:
        raise Refused(_("A pattern to exclude is not valid: %s") % error) from None


def combined(earlier: Sequence[str], given: Sequence[str]) -> list[str]:
    """The given patterns come last, where they can overrule the earlier ones."""
    compiled(*given)
    return [*(each for each in earlier if each not in given), *given]


def exclusion_note(place: str) -> str:
    return _("It is excluded. That is remembered for %s, and --clear-excludes there undoes it.") % place


@transaction.atomic
def remember_exclusions(root: str, given: Sequence[str], *, clears: bool, is_internal: bool) -> None:
    """A folder that is left out of a public import is often imported by itself, for staff."""
    is_let_in = is_internal and Exclusions().why_excluded(root, is_folder=not os.path.isfile(root))
    for location in _spellings(root):
        stored = Exclusion.objects.filter(location=location)
        earlier = None if clears else stored.values_list("patterns", flat=True).first()
        if patterns := combined(["!*"] if is_let_in else [], combined(earlier or (), given)):
            Exclusion.objects.update_or_create(location=location, defaults={"patterns": patterns})
        else:
            stored.delete()


class Exclusions:
    """They are read once, so this can go to a process with no database."""

    def __init__(self) -> None:
        self._patterns: dict[str, list[str]] = dict(Exclusion.objects.values_list("location", "patterns"))

    def around(self, root: str) -> tuple[str, ...]:
        """The patterns of `root` and of the folders above it, the nearest last."""
        places = sorted({place for each in _spellings(root) for place in at_or_above(each)}, key=len)
        return tuple(pattern for place in places for pattern in self._patterns.get(place, ()))

    def why_excluded(self, location: str, *, is_folder: bool = False) -> str:
        spellings = _spellings(location) if self._patterns else []
        place = next(filter(None, (self._excluded_by(each, "/" * is_folder) for each in spellings)), "")
        return place and exclusion_note(place)

    def _excluded_by(self, location: str, slash: str) -> str:
        """The nearest place with a pattern that matches decides, as among `.gitignore` files."""
        for place in filter(self._patterns.__contains__, at_or_above(location)):
            name = location.removeprefix(place).lstrip("/") or os.path.basename(location)
            names = (name, re.split(r"(?i)\.zip/", name)[-1])  # a zip file's top counts as a top too
            verdicts = {compiled(*self._patterns[place]).check_file(each + slash).include for each in names}
            if True in verdicts and place != location:
                return place
            if False in verdicts:
                break
        return ""


def _spellings(location: str) -> list[str]:
    """Its real path counts too, so that a link is no way round."""
    real = storable(os.path.realpath(location)) if os.path.isabs(location) else location
    return list(dict.fromkeys((location, real)))
