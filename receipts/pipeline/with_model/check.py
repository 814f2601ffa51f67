"""A second call judges each sentence and quotes its support. Code finds the quotations, and may veto.

The call gets the question, the draft and the stored originals, and nothing else that the drafter wrote.
"""

from collections.abc import Sequence
from typing import Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel

from receipts.checks.judgement import Judgement, Sentence, held, quotes_of, supported
from receipts.checks.own_words import is_label
from receipts.checks.quotations import find_quotation, text_of
from receipts.checks.vetoes import veto
from receipts.pipeline.with_model.asking import Model
from receipts.validation import Text
from receipts.values import Evidence, Support, Turn, Verdict

LONGEST_REASON = 300

INSTRUCTIONS = """\
Check a support answer that someone else drafted, perhaps in another language than its sources. Only the \
sources are evidence. Read each numbered sentence with the heading or lead-in above it, and give a "verdict":
- "supported": its substance follows from the sources that it cites. A loose paraphrase, a summary or a \
plain inference counts, and so does general wording that no reader would rely on as a fact. In "quotes", \
copy the support exactly, from official sources if they suffice. Each is a whole sentence, row or step, \
however long: a part of one does not count.
- "no_fact": it only greets, thanks, apologises, introduces, sums up, invites questions, or says truthfully \
what the sources leave open. It promises nothing, implies no event and asks for no secret.
- "unsupported", with a short "reason": a reader would be misled. It adds a specific fact or promise, drops \
a condition that changes the answer, changes a figure, plan, platform, role or direction, or gives a yes or \
no that the sources do not bear out for this question.
"objection" is empty, unless the sentences pass and yet the whole misleads: it answers another question, or \
leaves out an exception in the sources that takes its answer back. Being brief or partial is no fault."""


class _Opinion(BaseModel):
    n: int
    quotes: list[Text] = []
    reason: Text = ""
    verdict: Literal["supported", "no_fact", "unsupported"]  # last, so that it follows from the quotations


class _Check(BaseModel):
    sentences: list[_Opinion]
    objection: Text = ""


def by_model(
    model: Model,
    question: str,
    turns: Sequence[Turn],
    evidence: Sequence[Evidence],
    draft: Sequence[Sentence],
) -> Judgement:
    """`evidence` is all that the drafter could have read, so that an exception that it skipped is seen."""
    judgement = model_verdicts(model, question, turns, evidence, draft)
    asked = "\n".join([*(turn.text for turn in turns), question])
    verdicts = []
    for sentence, verdict in zip(draft, judgement.verdicts, strict=True):
        support = "\n".join(text_of(quote, sentence.sources) for quote in quotes_of(verdict))
        is_caveat = verdict.support == Support.NOT_A_CLAIM
        fault = veto(sentence.text, sentence.sources, support=support, asked=asked if is_caveat else "")
        verdicts.append(held(sentence, fault) if fault else verdict)
    return Judgement(verdicts, judgement.objection)


def model_verdicts(
    model: Model,
    question: str,
    turns: Sequence[Turn],
    evidence: Sequence[Evidence],
    draft: Sequence[Sentence],
) -> Judgement:
    """Before code's vetoes, so that a trial measures the model alone."""
    data = {
        "sources": model.shown_evidence(evidence),
        "conversation": model.shown_turns(turns),
        "question": model.mask(question),
        "draft": [
            {"n": n, "text": each.text, "cites": [item.id for item in each.sources]}
            for n, each in enumerate(draft, 1)
        ],
    }
    reply = model.ask("check", INSTRUCTIONS, _Check, data)
    verdicts = [
        _verdict(sentence, [each for each in reply.sentences if each.n == n], model)
        for n, sentence in enumerate(draft, 1)
    ]
    return Judgement(verdicts, reply.objection.strip()[:LONGEST_REASON])


def _verdict(sentence: Sentence, opinions: Sequence[_Opinion], model: Model) -> Verdict:
    if len(opinions) != 1:
        return held(sentence, _("The checking model gave no clear verdict on it."))
    (opinion,) = opinions
    if opinion.verdict == "no_fact":
        return Verdict(sentence.text, Support.NOT_A_CLAIM)
    if opinion.verdict == "unsupported" or not opinion.quotes:
        return held(sentence, opinion.reason.strip()[:LONGEST_REASON] or _("The sources do not say this."))
    official_first = sorted(sentence.sources, key=lambda item: not item.is_official)
    quotes = []
    for quoted in opinion.quotes:
        found = (find_quotation(quoted, item, model.moderator.mask_for(item)) for item in official_first)
        if quote := next(filter(None, found), None):
            quotes.append(quote)
        elif not any(is_label(quoted, item) for item in official_first):  # a heading may go with its support
            return held(sentence, _("Its support was not found, as whole sentences, in what it cites."))
    return supported(sentence, quotes) if quotes else held(sentence, _("The sources do not say this."))
