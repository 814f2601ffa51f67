"""Which blocks of a section fit a question, by their words and their meaning."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from provenance.search.cosines import scaled
from provenance.search.encoders import Unavailable, encoder_for
from provenance.text.links import without_links
from provenance.text.question_terms import Question, read_question
from provenance.text.sentences import sentences
from provenance.text.terms import terms

_READ = 400  # characters of a block; its opening says what it is about


def fitting_blocks(question: Question, blocks: Sequence[str], margin: float) -> list[int]:
    """Indexes of the blocks that score within `margin` of the best, by shared words plus a cosine."""
    last = read_question(sentences(question.asking)[-1]) if question.asking else question  # the latest
    texts = [without_links(each) for each in blocks]
    shares = np.array([question.share_in(each) + last.share_in(each) for each in texts]) / 2
    scores = shares.copy()
    model = encoder_for(" ".join([question.text, *texts]))
    with suppress(Unavailable):
        if model:
            whole, own, *vectors = model.queries(
                [question.text, last.text, *(each[:_READ] for each in texts)]
            )
            scores += [scaled(model, float((whole + own) @ each) / 2) for each in vectors]
    best = int(scores.argmax())
    near = np.flatnonzero(scores >= scores[best] - margin).tolist()
    # A near copy of the best block that lacks an asked word is another case, such as the reverse action.
    return [at for at in near if shares[at] >= shares[best] or not are_alike(texts[at], texts[best])]


def are_alike(one: str, other: str) -> bool:
    """Whether they share most of their words."""
    ours, theirs = set(terms(one)), set(terms(other))
    return 2 * len(ours & theirs) > len(ours | theirs)
