"""Finding a taught section in its page as that stands today."""

from dataclasses import replace

from provenance.models import Capture, Passage
from provenance.scope import Selection
from provenance.search import Hit
from provenance.search.candidates import read_candidates
from provenance.search.windows import window
from provenance.text.characters import sha256
from provenance.text.deprecation import marked_heading
from provenance.text.question_terms import read_question
from provenance.tombstones import stands_for
from receipts.models import Lesson


def passage_of(lesson: Lesson) -> Passage | None:
    """The taught passage, found by its heading or else by its text. None once it is gone."""
    passages = Passage.objects.filter(source=lesson.source_id).order_by("position")
    headed = list(passages.filter(heading=lesson.heading))
    unchanged = (
        each for each in headed or passages.iterator() if stands_for(lesson.text_hash, sha256(each.text))
    )
    if passage := next(unchanged, None):
        return passage
    # A new title changes the first heading. The rest must match, or the section may be another plan's.
    if not headed and (below := lesson.heading.partition(" > ")[2]):
        headed = [
            each
            for each in passages.filter(heading__endswith=below)
            if each.heading.partition(" > ")[2] == below
        ]
        headed = headed if len({each.heading for each in headed}) == 1 and _is_titled(headed[0]) else []
    share_in = read_question(lesson.question).share_in
    return max(headed, key=lambda each: share_in(each.text), default=None)


def section_of(lesson: Lesson, selection: Selection) -> Hit | None:
    """The taught section as search would give it. None if it is out of scope or has expired."""
    passage = passage_of(lesson)
    for found in read_candidates([passage.pk], {}, selection) if passage else ():
        hit, page = found.hit, Capture.objects.get(pk=found.hit.capture_id).readable
        if found.deprecation:
            hit = replace(hit, heading=marked_heading(hit.heading or hit.title, found.deprecation))
        return replace(hit, text=page[slice(*window(page, found.span, found.section))])
    return None


def passage_shown(capture_id: int, excerpt: str, heading: str, question: str) -> Passage | None:
    """The passage behind a hit or a suggestion, whose excerpt may run on into other sections."""
    capture = Capture.objects.get(pk=capture_id)
    start = capture.readable.find(excerpt)
    near = Passage.objects.filter(capture=capture, start__lt=start + len(excerpt), section_end__gt=start)
    inside = [each for each in near.order_by("position") if each.end > start >= 0]
    share_in = read_question(question).share_in
    return max(inside, key=lambda each: (each.heading == heading, share_in(each.text)), default=None)


def _is_titled(passage: Passage) -> bool:
    return passage.heading.partition(" > ")[0] == passage.source.title
