import factory

from provenance.ingest import store_text
from provenance.models import Source, TrustRule
from provenance.trust import set_rule


class TrustRuleFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = TrustRule

    pattern = "docs.example.com"
    kind = "official"

    @classmethod
    def _create(cls, model_class, **values):
        return set_rule(**values)


class DocumentFactory(factory.django.DjangoModelFactory):
    """A live, searchable document. Trust rules decide its kind; `kind=` counts where none applies."""

    class Meta:
        model = Source

    url = factory.Sequence(lambda number: f"https://docs.example.com/page-{number}")
    title = "Limits"
    text = "A group holds up to 200 members."

    @classmethod
    def _create(cls, model_class, **values):
        return store_text(**values)
