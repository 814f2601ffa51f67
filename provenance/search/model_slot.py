"""Keeping one model loaded, for the settings as they are."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from django.core.signals import setting_changed

from provenance.errors import Refused
from provenance.runtime.local_models import NotAtHand
from provenance.search import model_problems

M = TypeVar("M")


class Slot(Generic[M]):
    """`load(download)` makes the model. `settings` are the prefixes of those that it depends on."""

    def __init__(
        self, role: model_problems.Role, load: Callable[[bool], M], settings: tuple[str, ...]
    ) -> None:
        self.role, self._load, self._settings = role, load, settings
        self._model: M | None = None
        self._is_broken = False
        self._loading = threading.Lock()
        setting_changed.connect(self._forget)

    def get(self, *, is_needed: bool = True) -> M | None:
        """Never downloads. A missing model is looked for each time, but only `fetch` retries a broken one.

        Staff are told that a model is missing only if it `is_needed`.
        """
        with self._loading:
            if self._model is None and not self._is_broken:
                try:
                    self._model = self._load(False)
                except Refused as refusal:
                    self._is_broken = not isinstance(refusal, NotAtHand)
                    # A failed download's problem says more than this one.
                    if self._is_broken or (is_needed and not model_problems.noted(self.role)):
                        model_problems.note(self.role, str(refusal))
                else:
                    model_problems.clear(self.role)
            return self._model

    def fetch(self) -> M:
        """Downloads the model if need be, while questions go on without it. Raises `Refused`."""
        try:
            with self._loading:
                self._model = model = self._model or self._load(False)
        except NotAtHand:
            self._model = model = self._load(True)
        return model

    def _forget(self, setting: str, **_: object) -> None:
        if setting.startswith(self._settings):
            self._model, self._is_broken = None, False
