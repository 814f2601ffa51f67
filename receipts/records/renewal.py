"""A receipt for what staff write once a source has changed, so that their words are watched in turn."""

from provenance.text.characters import sha256
from receipts.checks.citations import addresses_in, cited_sentences, find_markers
from receipts.checks.quotations import find_quotation
from receipts.checks.vetoes import veto
from receipts.models import EvidenceRecord, Receipt
from receipts.records.recall import replacement_for
from receipts.values import Evidence

_CARRIED = ("question", "product", "version", "purpose", "policy", "audience", "language")


def renewed(receipt: Receipt) -> Receipt | None:
    """A new receipt with today's text of each cited excerpt, under the old ids. None if one is gone."""
    records = _replacements(receipt)
    return _store(receipt, records) if len(records) == receipt.evidence.filter(cited=True).count() else None


def for_an_edit(receipt: Receipt, text: str) -> Receipt | None:
    """The receipt for an edited draft: a new one, or the old if the text says what only old sources did."""
    old = [record.value for record in receipt.evidence.filter(cited=True)]
    records = _replacements(receipt)
    new = [record.value for record in records]
    if addresses_in(text) & (_addresses(old) - _addresses(new)):
        return receipt
    excerpts = {item.id: item.excerpt for item in old}
    support = {
        each["sentence"]: excerpts[each["evidence_id"]][each["start"] : each["end"]]
        for each in getattr(getattr(receipt, "draft", None), "verdicts", ())
        if each["evidence_id"] in excerpts
    }
    for sentence in cited_sentences(text, find_markers(text, old)):
        original = support.get(sentence.text, sentence.text)
        lost_its_source = _is_in(original, old) and not _is_in(original, new)
        if lost_its_source or (veto(sentence.text, new) and not veto(sentence.text, old)):
            return receipt
    return _store(receipt, records)


def _addresses(evidence: list[Evidence]) -> set[str]:
    return {address for item in evidence for address in addresses_in(item.excerpt)}


def _is_in(sentence: str, evidence: list[Evidence]) -> bool:
    return any(find_quotation(sentence, item) for item in evidence)


def _replacements(receipt: Receipt) -> list[EvidenceRecord]:
    records = []
    for old in receipt.evidence_with_originals():
        if old.cited and (record := replacement_for(old)):
            record.ref, record.cited, record.excerpt_hash = old.ref, True, sha256(record.excerpt)
            records.append(record)
    return records


def _store(old: Receipt, records: list[EvidenceRecord]) -> Receipt | None:
    if not records:
        return None
    receipt = Receipt.objects.create(via=Receipt.Via.STAFF, **{name: getattr(old, name) for name in _CARRIED})
    receipt.context.set(old.context.all())  # Erasure follows these.
    for record in records:
        record.receipt = receipt
    EvidenceRecord.objects.bulk_create(records)
    return receipt
