from django.apps import AppConfig
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db.backends.signals import connection_created
from django.utils.module_loading import import_string

from config import environment
from config.sqlite_writers import queue_writers


class WiringConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        connection_created.connect(queue_writers)
        self._try_settings()

    def _try_settings(self) -> None:
        """Tries the settings that only other packages can read, so that no visitor meets a bad one."""
        from delivery.chat.hours import shifts

        shifts()
        for name, paths in [
            ("COUNTERFOIL_SEARCHER", [settings.COUNTERFOIL_SEARCHER]),
            ("COUNTERFOIL_DRAFTER", [settings.COUNTERFOIL_DRAFTER]),
            ("COUNTERFOIL_CHANNELS", settings.COUNTERFOIL_CHANNELS.values()),
        ]:
            for path in paths if environment.text(name) else ():
                try:
                    import_string(path)
                except (ImportError, ValueError) as error:
                    raise ImproperlyConfigured(
                        f"{name} must be the dotted path of a class: {error}"
                    ) from None
