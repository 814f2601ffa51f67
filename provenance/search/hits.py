from dataclasses import dataclass
from datetime import datetime

from provenance.kinds import Kind
from provenance.passages import last_heading

ONLY_OFFERED = 0.15  # a relevance that is enough for a suggestion, and never for an answer


@dataclass(frozen=True)
class Hit:
    capture_id: int
    source_id: int
    kind: Kind
    first_hand: bool
    title: str
    heading: str
    url: str  # opens the passage's section; empty for a file that is not published
    text: str
    relevance: float  # 0 to 1, comparable between questions and between corpora
    retrieved_at: datetime
    updated_at: datetime | None = None
    product: str = ""
    version: str = ""
    in_doubt: bool = False  # it may be about another plan or subject, so it is at most offered

    @property
    def own_heading(self) -> str:
        """The passage's own heading, or its page's title if it stands under none."""
        return last_heading(self.heading) or self.title
