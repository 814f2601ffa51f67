"""The shapes of receipts and decisions, for the OpenAPI schema. The presenters build them."""

from rest_framework import serializers as s

from provenance.kinds import Kind
from receipts.models import EvidenceRecord


class BlockerSerializer(s.Serializer):
    code = s.CharField(help_text="Stable. Later releases may add codes.")
    message = s.CharField()


class SpanSerializer(s.Serializer):
    start = s.IntegerField(help_text="In Unicode code points from the start of the excerpt.")
    end = s.IntegerField()


class EvidenceSerializer(s.Serializer):
    id = s.CharField()
    kind = s.ChoiceField(Kind.values)
    title = s.CharField(allow_blank=True)
    heading = s.CharField(allow_blank=True)
    url = s.CharField(allow_blank=True)
    excerpt = s.CharField(allow_blank=True)
    excerpt_hash = s.CharField(help_text="SHA-256 of the UTF-8 excerpt, in hex.")
    retrieved_at = s.DateTimeField()
    updated_at = s.DateTimeField(allow_null=True, help_text="As the source itself says.")
    first_hand = s.BooleanField()
    status = s.ChoiceField(EvidenceRecord.Status.values)
    overruled = s.BooleanField(help_text="Staff ruled against it in a conflict.")
    spans = SpanSerializer(many=True, help_text="The parts that support the answer, in order.")


class ConflictSideSerializer(s.Serializer):
    evidence_id = s.CharField()
    value = s.CharField(allow_blank=True)


class ConflictSerializer(s.Serializer):
    sides = ConflictSideSerializer(many=True)
    unverified = s.BooleanField(help_text="The values were extracted from the text, not supplied.")
    ruled = s.BooleanField()


class ReceiptSerializer(s.Serializer):
    id = s.UUIDField()
    purpose = s.CharField()
    purpose_label = s.CharField()
    requires_human = s.BooleanField()
    blockers = BlockerSerializer(many=True)
    evidence = EvidenceSerializer(many=True)
    conflicts = ConflictSerializer(many=True)
    created_at = s.DateTimeField()
    recalled_at = s.DateTimeField(allow_null=True)
