import uuid

from django.db import models


class Vault(models.Model):
    """A folder that was exported to. It is remembered so that erasure can reach it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    directory = models.TextField(unique=True)

    def __str__(self) -> str:
        return self.directory


class VaultFile(models.Model):
    """What was written. It is kept outside the vault, out of reach of whoever alters a note."""

    vault = models.ForeignKey(Vault, models.CASCADE, related_name="files")
    shelf = models.CharField(max_length=20)
    row_id = models.BigIntegerField()
    revision = models.IntegerField()
    path = models.TextField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["vault", "shelf", "row_id"], name="one_file_per_row")]

    def __str__(self) -> str:
        return self.path
