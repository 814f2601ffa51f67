"""The shapes of receipts and decisions, for the OpenAPI schema. The presenters build them."""

from rest_framework import serializers as s

from provenance.kinds import Kind
from receipts.decisions import HAND_OFF, PUBLISH, DecisionKind
from receipts.models import EvidenceRecord
from receipts.values import Support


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
    product = s.CharField(allow_blank=True)
    version = s.CharField(allow_blank=True)
    excerpt = s.CharField(allow_blank=True)
    excerpt_hash = s.CharField(help_text="SHA-256 of the UTF-8 excerpt, in hex.")
    retrieved_at = s.DateTimeField()
    updated_at = s.DateTimeField(allow_null=True, help_text="As the source itself says.")
    first_hand = s.BooleanField()
    relevance = s.FloatField()
    status = s.ChoiceField(EvidenceRecord.Status.values)
    overruled = s.BooleanField(help_text="Staff ruled against it in a conflict.")
    spans = SpanSerializer(many=True, help_text="The parts that support the answer, in order.")


class ClaimSerializer(s.Serializer):
    evidence_id = s.CharField()
    key = s.CharField(allow_blank=True)
    value = s.CharField(allow_blank=True)
    unverified = s.BooleanField(help_text="Extracted from the text, not supplied.")


class ConflictSerializer(s.Serializer):
    claims = ClaimSerializer(many=True)
    ruled_on = s.BooleanField()


class SentenceSerializer(SpanSerializer):
    sentence = s.CharField(allow_blank=True)
    support = s.ChoiceField([support.value for support in Support])
    score = s.FloatField()
    evidence_id = s.CharField(allow_blank=True)
    reason = s.CharField(allow_blank=True)


class ReceiptSerializer(s.Serializer):
    id = s.UUIDField()
    purpose = s.CharField()
    requires_human = s.BooleanField()
    blockers = BlockerSerializer(many=True)
    evidence = EvidenceSerializer(many=True)
    conflicts = ConflictSerializer(many=True)
    sentences = SentenceSerializer(many=True, help_text="For a visitor, empty until the answer is sent.")
    created_at = s.DateTimeField()
    recalled = s.BooleanField(help_text="A cited excerpt has changed or was withdrawn since.")


class RelatedSerializer(s.Serializer):
    title = s.CharField()
    url = s.CharField()


class DecisionSerializer(s.Serializer):
    id = s.JSONField(help_text="The request's own, or null.")
    action = s.ChoiceField([PUBLISH, HAND_OFF])
    kind = s.ChoiceField([kind.value for kind in DecisionKind])
    text = s.CharField(help_text="The answer, or the notice to the asker.")
    quoted = s.BooleanField()
    used_evidence_ids = s.ListField(child=s.CharField(), help_text="In order of first citation.")
    limitations = s.ListField(child=s.CharField())
    choices = s.ListField(child=s.CharField(), help_text="Likely replies to a clarification.")
    related = RelatedSerializer(many=True, help_text="Pages on the subject. They are not an answer.")
    receipt = ReceiptSerializer()
