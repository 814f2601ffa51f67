from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _

# Every module with a job, a chore, a pre-send check or a signal receiver. Importing it registers them.
LISTENERS = [
    "provenance.erasure_queue",
    "provenance.ingest.refresh",
    "provenance.ingest.runs",
    "provenance.retention",
    "provenance.runtime.heartbeats",
    "provenance.runtime.limits",
    "provenance.search.embeddings",
    "provenance.vault.export",
]


class ProvenanceConfig(AppConfig):
    name = "provenance"
    verbose_name = _("Sources")

    def ready(self) -> None:
        from provenance.search import index, vector_index

        for module in LISTENERS:
            import_module(module)
        post_migrate.connect(index.index_missing, sender=self)
        post_migrate.connect(vector_index.install, sender=self)
