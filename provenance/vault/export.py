"""Writing a vault and verifying it. Only erasure replaces a note, with its tombstone."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Case, Exists, OuterRef, QuerySet, When

from provenance.batches import in_batches
from provenance.errors import Refused
from provenance.models import Capture, Vault, VaultFile
from provenance.runtime.jobs import Queue, chore
from provenance.text.characters import sha256
from provenance.vault.notes import capture_note

MARKER = ".counterfoil-vault"
BATCH = 200


@dataclass(frozen=True)
class Shelf:
    """One kind of record. Its rows have `erased_at`, and a `revision` that changes when their file must."""

    name: str
    rows: Callable[[], QuerySet[Any]]
    render: Callable[[Any], tuple[str, str]]  # the path in the vault, and the content


def _captures() -> QuerySet[Capture]:
    return Capture.objects.select_related("source").annotate(
        revision=Case(When(erased_at=None, then=0), When(author_id="", then=2), default=1)
    )


SHELVES = [Shelf("capture", _captures, capture_note)]


def export(directory: Path, *, restore_missing: bool = True) -> int:
    """Writes what the vault lacks, and returns how many files that was."""
    try:
        vault = _open(directory)
        if restore_missing:
            for record in vault.files.all():
                if not (directory / record.path).exists():
                    record.delete()
        return sum(_write_outdated(vault, shelf, shelf.rows()) for shelf in SHELVES)
    except OSError as error:
        raise Refused(f"The vault could not be written at {error.filename}: {error.strerror}.") from error


def verify(directory: Path) -> tuple[int, list[tuple[str, str]]]:
    """How many files were checked, and each that is "altered" or "missing"."""
    vault = _marked(directory) or Vault.objects.filter(directory=str(directory.resolve())).first()
    if vault is None:
        raise Refused(f"{directory} is not a vault that this database exported.")
    problems = []
    for record in vault.files.order_by("path").iterator():
        if (found := _hash_of(directory / record.path)) != record.sha256:
            problems.append(("altered" if found else "missing", record.path))
    return vault.files.count(), problems


def erase_from_vaults() -> None:
    for vault in Vault.objects.all():
        for shelf in SHELVES:
            try:
                _erase_from(vault, shelf)
            except OSError as error:
                raise Refused(
                    f"Erased, but {error.filename} still holds the text: {error.strerror}."
                ) from error


@chore(Queue.FETCH, every=timedelta(minutes=1))
def keep_vaults_current() -> None:
    erase_from_vaults()
    if settings.COUNTERFOIL_VAULT_SYNC:
        export(settings.COUNTERFOIL_VAULT_DIR, restore_missing=False)


def _erase_from(vault: Vault, shelf: Shelf) -> None:
    records, erased = vault.files.filter(shelf=shelf.name), shelf.rows().filter(erased_at__isnull=False)
    if Path(vault.directory).is_dir():
        _write_outdated(vault, shelf, erased.filter(pk__in=records.values("row_id")))
        return
    # A folder that is away, such as an unplugged drive, is caught up by the chore when it returns.
    # It may never return, and the hash of a note would confirm a guess at its text.
    outdated = Exists(erased.filter(pk=OuterRef("row_id")).exclude(revision=OuterRef("revision")))
    for ids in in_batches(
        list(records.filter(outdated).exclude(sha256="").values_list("pk", flat=True)), BATCH
    ):
        records.filter(pk__in=ids).update(sha256="")


def _open(directory: Path) -> Vault:
    directory.mkdir(parents=True, exist_ok=True)
    origin = _marked(directory)
    vault, is_new = Vault.objects.get_or_create(directory=str(directory.resolve()))
    if is_new and origin:  # a moved or copied vault starts from the record of the one it came from
        inherited = origin.files.values("shelf", "row_id", "revision", "path", "sha256")
        VaultFile.objects.bulk_create((VaultFile(vault=vault, **record) for record in inherited), BATCH)
    if origin != vault:
        (directory / MARKER).write_text(str(vault.pk))
    return vault


def _marked(directory: Path) -> Vault | None:
    with suppress(OSError, ValueError):
        return Vault.objects.filter(pk=UUID((directory / MARKER).read_text().strip())).first()
    return None


def _write_outdated(vault: Vault, shelf: Shelf, rows: QuerySet[Any]) -> int:
    records = vault.files.filter(shelf=shelf.name)
    outdated = rows.filter(~Exists(records.filter(row_id=OuterRef("pk"), revision=OuterRef("revision"))))
    written = 0
    for ids in in_batches(list(outdated.order_by("pk").values_list("pk", flat=True)), BATCH):
        earlier = {each.row_id: each for each in records.filter(row_id__in=ids)}
        files = []
        for row in outdated.filter(pk__in=ids):
            path, content = shelf.render(row)
            record = earlier.get(row.pk)
            path = record.path if record else path  # its source's address may have been corrected since
            found = _hash_of(Path(vault.directory, path))
            # An altered file is left as it is, for `verify` to report.
            if found in (None, record and record.sha256) or row.erased_at:
                _replace(Path(vault.directory, path), content)
                written += 1
            files.append(
                VaultFile(
                    vault=vault,
                    shelf=shelf.name,
                    row_id=row.pk,
                    revision=row.revision,
                    path=path,
                    sha256=sha256(content),
                )
            )
        VaultFile.objects.bulk_create(
            files,
            update_conflicts=True,
            unique_fields=["vault", "shelf", "row_id"],
            update_fields=["revision", "sha256"],
        )
    return written


def _hash_of(file: Path) -> str | None:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None


def _replace(file: Path, content: str) -> None:
    """Whole or not at all, so that a crash leaves no half-written note."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=".", delete=False) as draft:
        draft.write(content.encode())
    os.replace(draft.name, file)
