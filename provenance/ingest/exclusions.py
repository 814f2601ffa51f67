"""The patterns that imports of files were told to leave out. They are stored, and cover later imports too."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from django.db import transaction
from django.utils.translation import gettext as _
from pathspec import GitIgnoreSpec

from provenance.errors import Refused
from provenance.ingest.declarations import Declaration, at_or_above
from provenance.kinds import Kind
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


def verdicts(patterns: Sequence[str], names: Iterable[str], for_staff: Sequence[str]) -> set[bool | None]:
    """Whether each name is excluded (True), taken back (False) or not matched (None).

    A folder that is left out of a public import is often imported by itself, for staff. So the patterns
    that match one of `for_staff`, the internal places around the names, do not count.
    """
    in_force = [each for each in patterns if not any(map(compiled(each).match_file, for_staff))]
    return {compiled(*in_force).check_file(name).include for name in names}


def exclusion_note(place: str) -> str:
    return _("It is excluded. That is remembered for %s, and --clear-excludes there undoes it.") % place


@transaction.atomic
def remember_exclusions(root: str, given: Sequence[str], *, clears: bool) -> None:
    for location in _spellings(root):
        stored = Exclusion.objects.filter(location=location)
        earlier = None if clears else stored.values_list("patterns", flat=True).first()
        if patterns := combined(earlier or (), given):
            Exclusion.objects.update_or_create(location=location, defaults={"patterns": patterns})
        else:
            stored.delete()


class Exclusions:
    """They are read once, so this can go to a process with no database."""

    def __init__(self, declaration: Declaration) -> None:
        self._declaration = declaration
        self._patterns: dict[str, list[str]] = dict(Exclusion.objects.values_list("location", "patterns"))

    def why_excluded(self, location: str, *, is_folder: bool = False) -> str:
        if not self._patterns:
            return ""
        # A public link to an internal file is not let in with that file.
        is_internal = self._declaration.kind_for(location, "") == Kind.INTERNAL
        for spelling in _spellings(location):
            internal = self._declaration.internal_around(spelling) if is_internal else set()
            if place := self._excluded_by(spelling, "/" * is_folder, internal):
                return exclusion_note(place)
        return ""

    def bars_from_outside(self, page: str, location: str, name: str) -> bool:
        """Whether a folder around `page` excludes a file outside itself, which the page would include.

        Its patterns know that file by `name`, from the top of the repository, or with ../.
        """
        for including, file in ((page, location), (_real(page), _real(location))):
            for place in self._patterns.keys() & {*at_or_above(including)} - {*at_or_above(file)}:
                top = os.path.dirname(place) if place == including else place
                if True in verdicts(self._patterns[place], (name, os.path.relpath(file, top)), ()):
                    return True
        return False

    def _excluded_by(self, location: str, slash: str, internal: set[str]) -> str:
        """The nearest place with a pattern that matches decides, as among `.gitignore` files."""
        for place in filter(self._patterns.__contains__, at_or_above(location)):
            for_staff = [
                name
                for each in internal
                if len(each) > len(place)
                for name in _names(each, place, slash if each == location else "/")
            ]
            found = verdicts(self._patterns[place], _names(location, place, slash), for_staff)
            if True in found and place != location:
                return place
            if False in found:
                break
        return ""


def _names(location: str, place: str, slash: str) -> list[str]:
    """What the patterns of `place` know it as. A zip file's top counts as a top too."""
    name = location.removeprefix(place).lstrip("/") or os.path.basename(location)
    return [name + slash, re.split(r"(?i)\.zip/", name)[-1] + slash]


def _spellings(location: str) -> list[str]:
    """Its real path counts too, so that a link is no way round."""
    return list(dict.fromkeys((location, _real(location))))


def _real(location: str) -> str:
    return storable(os.path.realpath(location)) if os.path.isabs(location) else location
