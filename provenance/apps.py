from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class ProvenanceConfig(AppConfig):
    name = "provenance"
    verbose_name = _("Sources")

    def ready(self) -> None:
        import provenance.ingest
        import provenance.retention
        import provenance.runtime.heartbeats
        import provenance.runtime.limits
        import provenance.search.embeddings
        import provenance.search.vector_index
        import provenance.vault.export

        post_migrate.connect(provenance.search.vector_index.install, sender=self)
