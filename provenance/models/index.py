from django.db import models

from provenance.models.sources import Passage


class IndexEntry(models.Model):
    """A passage's terms, hashed. Migration 0002 puts the database's own inverted index on top of them."""

    # The source's id is in the upper half, so a search can tell a match's source without reading its row.
    id = models.BigIntegerField(primary_key=True)
    passage = models.OneToOneField(Passage, models.CASCADE, related_name="index_entry")
    terms = models.TextField()

    def __str__(self) -> str:
        return str(self.passage_id)


class Embedding(models.Model):
    """A passage's meaning, as the named local model sees it."""

    passage = models.OneToOneField(Passage, models.CASCADE, related_name="embedding")
    model = models.TextField()
    vector = models.BinaryField()

    def __str__(self) -> str:
        return str(self.passage_id)
