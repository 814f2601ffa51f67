"""Posts as X returns them, under either of its two sets of field names, and how it rewrites their text."""

import re
import unicodedata
from xml.sax.saxutils import unescape

from pydantic import AliasChoices, AliasPath, Field

from delivery.channels.public_text import ZERO_WIDTH_SPACE
from delivery.channels.service import Wire

POST_ID = r"[0-9]{1,19}"
_LEADING_HANDLES = re.compile(r"\A(?:\s*@[A-Za-z0-9_]+(?=\s))*")


def _either(guide_name: str) -> AliasChoices:
    return AliasChoices(guide_name, guide_name.replace("tweet", "post"))


class User(Wire):
    id: str = Field(min_length=1)
    username: str = ""


class Link(Wire):
    url: str
    expanded_url: str | None = None


class Mentioned(Wire):
    username: str = ""
    id: str = ""


class Body(Wire):
    text: str
    links: list[Link] | None = Field(None, validation_alias=AliasPath("entities", "urls"))
    mentioned: list[Mentioned] | None = Field(None, validation_alias=AliasPath("entities", "mentions"))


class Reference(Wire):
    type: str
    id: str = Field(pattern=f"^{POST_ID}$")


class XPost(Body):
    id: str = Field(pattern=f"^{POST_ID}$")
    author_id: str | None = None
    created_at: str | None = None
    display_text_range: tuple[int, int] | None = None
    note: Body | None = Field(None, validation_alias=_either("note_tweet"))
    references: list[Reference] | None = Field(None, validation_alias=_either("referenced_tweets"))
    edit_history: list[int] | None = Field(None, validation_alias=_either("edit_history_tweet_ids"))

    @property
    def versions(self) -> list[str]:
        """Every edit gets a new id. Oldest first."""
        return [str(version) for version in sorted({int(self.id), *(self.edit_history or ())})]

    @property
    def parent_id(self) -> str:
        return next((each.id for each in self.references or () if each.type == "replied_to"), "")

    @property
    def body(self) -> Body:
        return self.note or self

    @property
    def as_written(self) -> str:
        text = unescape(self.body.text)
        for link in sorted(self.body.links or [], key=lambda link: -len(link.url)):
            text = text.replace(link.url, link.expanded_url or link.url)
        return text

    def mentions(self, user: User, *, visibly: bool = False) -> bool:
        """`visibly` ignores the handles in front of a reply, which X may have put there itself."""
        mentioned = self.body.mentioned or []
        handles = {user.username, *(each.username for each in mentioned if each.id == user.id)} - {""}
        text = self.body.text
        if visibly and self.display_text_range and text.startswith(self.text[: self.display_text_range[0]]):
            text = text[self.display_text_range[0] :]
        written = re.findall(r"(?<![A-Za-z0-9_])[@＠]([A-Za-z0-9_]+)", text)
        return bool({handle.lower() for handle in handles} & {handle.lower() for handle in written})


class Problem(Wire):
    type: str = ""
    resource_id: str = ""
    resource_type: str = ""

    @property
    def means_gone(self) -> bool:
        is_about_a_post = self.resource_type in ("", "tweet", "post")
        return is_about_a_post and self.type.endswith(("resource-not-found", "not-authorized-for-resource"))


class Meta(Wire):
    next_token: str | None = None
    result_count: int | None = None


class PostPage(Wire):
    data: list[XPost] | XPost | None = None
    users: list[User] = Field([], validation_alias=AliasPath("includes", "users"))
    errors: list[Problem] = []
    meta: Meta | None = None

    @property
    def posts(self) -> list[XPost]:
        return [self.data] if isinstance(self.data, XPost) else self.data or []

    @property
    def following(self) -> dict[str, str] | None:
        return {"pagination_token": self.meta.next_token} if self.meta and self.meta.next_token else None

    def handle_of(self, post: XPost) -> str:
        return next((user.username for user in self.users if user.id == post.author_id), "")


def comparable(text: str) -> list[str]:
    """The words that X's rewriting leaves alone."""
    text = unicodedata.normalize("NFC", _LEADING_HANDLES.sub("", text)).replace(ZERO_WIDTH_SPACE, "")
    return [word.rstrip("/") for word in re.sub(r"https?://", "", text).split()]
