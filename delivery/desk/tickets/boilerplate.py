"""The fixed text that a contact form or a footer puts around many tickets. It would make them all alike."""

import re
from collections import defaultdict
from collections.abc import Sequence

from delivery.desk.tickets.wording import names_a_topic
from delivery.models import Ticket
from provenance.text.sentences import sentence_spans
from receipts.policy.moderation import MASK

FEWEST_TICKETS, LEAST_SHARE = 3, 0.05
SHORTEST = 100  # bytes in all. A short question may well be asked in the same words.
MOSTLY = 0.8

_END_OF_LABEL = re.compile(r":\s+|：\s*")


def remove_boilerplate(tickets: Sequence[Ticket]) -> None:
    pieces = [_pieces(ticket.text) for ticket in tickets]
    said = [[ticket.subject, *map(_key, own)] for ticket, own in zip(tickets, pieces, strict=True)]
    for block, holders in _blocks(said):
        for at in holders:
            rest = [piece for piece in pieces[at] if _key(piece) not in block]
            subject = "" if tickets[at].subject in block else tickets[at].subject
            text = "".join(piece for piece in rest if piece.strip() != MASK).strip()
            if subject or text:
                pieces[at], tickets[at].subject, tickets[at].text = rest, subject, text


def _pieces(text: str) -> list[str]:
    """Sentences and labels, each with the space after it. Some exports have no line breaks."""
    starts = {start for start, _end in sentence_spans(text)}
    cuts = sorted(starts | {found.end() for found in _END_OF_LABEL.finditer(text)})
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=False)]


def _key(piece: str) -> str:
    """Ignores digits, because a form fills in dates and numbers."""
    return re.sub(r"\d+", "0", piece.strip())


def _blocks(said: list[list[str]]) -> list[tuple[set[str], set[int]]]:
    """Pieces that come together in many tickets, with the places of those tickets."""
    holders = defaultdict(set)
    for at, own in enumerate(said):
        for piece in filter(None, own):
            holders[piece].add(at)
    fewest = max(FEWEST_TICKETS, LEAST_SHARE * len(said))
    common = {piece: places for piece, places in holders.items() if len(places) >= fewest}
    found = []
    for places in map(set, dict.fromkeys(map(frozenset, common.values()))):
        block = {piece for piece, own in common.items() if len(own & places) >= MOSTLY * len(own | places)}
        is_long = len("".join(block).encode()) >= SHORTEST
        if is_long and sum(_surrounds(block, said[at][1:]) for at in places) >= MOSTLY * len(places):
            found.append((block, places))
    return found


def _surrounds(block: set[str], text: list[str]) -> bool:
    """Boilerplate opens or closes a ticket and leaves a topic. A common question or error does not."""
    rest = " ".join(piece for piece in text if piece not in block)
    return names_a_topic(rest) and (text[0] in block or text[-1] in block)
