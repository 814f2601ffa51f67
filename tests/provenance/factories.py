import factory

from provenance.models import Source
from tests.importing import import_page


class DocumentFactory(factory.django.DjangoModelFactory):
    """A live, searchable document. Trust rules decide its kind; `kind=` counts where none applies."""

    class Meta:
        model = Source

    url = factory.Sequence(lambda number: f"https://docs.example.com/page-{number}")
    title = "Limits"
    text = "A group holds up to 200 members."

    @classmethod
    def _create(cls, model_class, **values):
        return import_page(**values)
