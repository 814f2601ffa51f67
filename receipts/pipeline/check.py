"""The one checker, for chat, the API and public replies. It gets the stored originals, and no reasons."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from provenance.text.characters import sha256
from receipts import llm
from receipts.blockers import Blocker, Code
from receipts.checks.findings import Findings, examine
from receipts.checks.judgement import Judge, Judgement, Sentence, held, quotes_of
from receipts.checks.own_words import by_own_words
from receipts.checks.quotations import text_of
from receipts.checks.vetoes import veto
from receipts.models import DraftRecord, EvidenceRecord, Receipt
from receipts.pipeline.with_model.asking import Model
from receipts.pipeline.with_model.check import by_model
from receipts.pipeline.with_model.trial import trial_of
from receipts.policy.moderation import Moderator
from receipts.policy.requirements import Policy
from receipts.records.originals import status_now
from receipts.values import Evidence, Support, Turn, Verdict


def check_draft(draft_id: int, turns: Sequence[Turn]) -> Receipt:
    """For a stored draft. Returns the receipt with every blocker; `receipt.draft.answer` is what to send."""
    draft = DraftRecord.objects.select_related("receipt").get(pk=draft_id)
    receipt = draft.receipt
    if draft.checked_at:
        return receipt
    checking = Check(receipt, Moderator(), turns)
    blockers = checking.finish(draft, checking.examine(draft))
    results = {
        name: getattr(draft, name)
        for name in ("answer", "limitations", "cited_ids", "verdicts", "checked_at")
    }
    with transaction.atomic(savepoint=False):
        DraftRecord.objects.filter(pk=draft.pk, checked_at=None, receipt__erased_at=None).update(**results)
        receipt.evidence.filter(ref__in=draft.cited_ids).update(cited=True)
        receipt.add_blockers(blockers)
    return receipt


@dataclass
class Check:
    """For the drafts of one receipt. It stores nothing."""

    receipt: Receipt
    moderator: Moderator
    turns: Sequence[Turn]  # what was said before the question
    deadline: llm.Deadline | None = None
    unsaved: Sequence[EvidenceRecord] | None = None  # the evidence of a receipt that is never stored

    def examine(self, draft: DraftRecord) -> Findings:
        """Has a model check the draft, if one has passed its trial. Otherwise only quotations pass."""
        own_checker = llm.separate_checker(for_public_thread=self.receipt.via == Receipt.Via.PUBLIC)
        if draft.quoted and not own_checker and not (quoted := self._by_own_words(draft)).blockers:
            return quoted
        server = own_checker or llm.drafting_server()
        if server is None:
            return self._by_own_words(draft)
        published = "\n".join(item.excerpt for item in self._evidence if item.is_official)
        if self.moderator.objections("\n".join([draft.text, *draft.limitations]), published=published):
            return self._unchecked(draft, Blocker(Code.MODERATION_HOLD))  # its secret must reach no model
        deadline = self.deadline or llm.Deadline.after(settings.COUNTERFOIL_ANSWER_TIMEOUT)
        model = Model(server, self.moderator, deadline)
        try:
            if not trial_of(model).passed:
                return self._by_own_words(draft, has_failed_model=True)
            return self._examine(draft, lambda each: self._by_model(model, each))
        except llm.ModelFailed as failure:
            if not own_checker and not (quoted := self._by_own_words(draft)).blockers:
                return quoted
            return self._unchecked(draft, Blocker(Code.CHECKER_FAILED, staff_note=str(failure)))

    def examine_by_code(self, draft: DraftRecord) -> Findings:
        """The faults that need no reading to find. A draft without any is still unchecked."""

        def vetoes(sentences: Sequence[Sentence]) -> Judgement:
            faults = [
                (each, veto(each.text, each.sources, asked=self.receipt.question)) for each in sentences
            ]
            return Judgement(
                [held(each, why) if why else Verdict(each.text, Support.SUPPORTED) for each, why in faults]
            )

        return self._examine(draft, vetoes)

    def finish(self, draft: DraftRecord, findings: Findings) -> list[Blocker]:
        """Notes the findings on `draft`, and adds what no rewording could cure to their blockers."""
        cited = [record for record in self._records if record.ref in findings.cited_ids]
        blockers = list(findings.blockers)
        if self.unsaved is None and (outdated := [each.ref for each in cited if not _still_stands(each)]):
            blockers.append(Blocker.about(Code.EVIDENCE_CHANGED, outdated))
        # A blocked term must not get out by being translated, so the originals are moderated too.
        support = (text_of(quote, self._evidence) for each in findings.verdicts for quote in quotes_of(each))
        originals = [self.moderator.mask(text) for text in support if text not in draft.text]
        blockers += self.moderator.blockers(
            "\n".join([draft.text, *draft.limitations, *originals]),
            published="\n".join(record.excerpt for record in cited if record.value.is_official),
        )
        if self.receipt.policy["needs_review"]:
            blockers.append(Blocker(Code.REVIEW_REQUIRED))
        draft.answer, draft.cited_ids = findings.answer, list(findings.cited_ids)
        draft.limitations = list(findings.limitations)
        draft.verdicts, draft.checked_at = [asdict(verdict) for verdict in findings.verdicts], timezone.now()
        return blockers

    def _unchecked(self, draft: DraftRecord, why: Blocker) -> Findings:
        findings = self.examine_by_code(draft)
        return replace(findings, verdicts=(), blockers=(*findings.blockers, why))

    def _by_own_words(self, draft: DraftRecord, *, has_failed_model: bool = False) -> Findings:
        def judge(sentences: Sequence[Sentence]) -> Judgement:
            if has_failed_model:
                why = _("It is not in the source's own words, and the checking model failed its trial.")
            else:
                why = _("It is not in the source's own words, and no model is connected to check it.")
            return by_own_words(sentences, why)

        return self._examine(draft, judge)

    def _by_model(self, model: Model, sentences: Sequence[Sentence]) -> Judgement:
        """The model also gets the cited pages' other excerpts, since one of them may state an exception."""
        cited = {item for sentence in sentences for item in sentence.sources}
        pages = {item.capture_id for item in cited} - {None}
        standing = [record.value for record in self._records if not record.overruled or record.value in cited]
        evidence = [item for item in standing if item in cited or item.capture_id in pages]
        return by_model(model, self.receipt.question, self.turns, evidence, sentences)

    def _examine(self, draft: DraftRecord, judge: Judge) -> Findings:
        off_limits = [*self.receipt.withheld_ids, *(each.ref for each in self._records if each.overruled)]
        policy = Policy(**self.receipt.policy)
        with translation.override(self.receipt.language):
            return examine(
                draft.value, self._evidence, policy, judge, now=timezone.now(), off_limits=off_limits
            )

    @cached_property
    def _records(self) -> Sequence[EvidenceRecord]:
        return self.receipt.evidence_with_originals() if self.unsaved is None else self.unsaved

    @cached_property
    def _evidence(self) -> list[Evidence]:
        return [record.value for record in self._records]


def _still_stands(record: EvidenceRecord) -> bool:
    return sha256(record.excerpt) == record.excerpt_hash and status_now(record) == record.Status.CURRENT
