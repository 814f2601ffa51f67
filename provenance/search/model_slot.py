"""Keeping one model loaded, for the settings as they are."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from django.core.signals import setting_changed

from provenance.runtime.errors import Refused
from provenance.runtime.local_models import NotAtHand

logger = logging.getLogger(__name__)

M = TypeVar("M")


class Slot(Generic[M]):
    """`load(download)` makes the model. A missing one is looked for again, a broken one only by `fetch`."""

    def __init__(self, load: Callable[[bool], M], settings: tuple[str, ...]) -> None:
        self._load, self._settings = load, settings
        self._model: M | None = None
        self._loading = threading.Lock()
        self.problem: Refused | None = None
        setting_changed.connect(self._forget)

    def get(self) -> M | None:
        with self._loading:
            if self._model is None and (self.problem is None or isinstance(self.problem, NotAtHand)):
                try:
                    self._model, self.problem = self._load(False), None
                except Refused as refusal:
                    if str(refusal) != str(self.problem):
                        logger.warning("Search goes on without a model. %s", refusal)
                    self.problem = refusal
            return self._model

    def fetch(self) -> M:
        """Downloads the model if need be, while questions go on without it. Raises `Refused`."""
        with self._loading:
            if self._model is None:
                with suppress(NotAtHand):
                    self._model, self.problem = self._load(False), None
        if self._model is None:
            self._model, self.problem = self._load(True), None
        return self._model

    def _forget(self, setting: str, **_: object) -> None:
        if setting.startswith(self._settings):
            self._model = self.problem = None
