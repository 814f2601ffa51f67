"""Comments on Zenn articles. A person posts them; we read the site's unofficial JSON before and after."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import unquote

import lxml.html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop
from markdown_it import MarkdownIt
from pydantic import AliasChoices, AliasPath, Field

from delivery.channels.base import PublicAdapter, Sighting, time_from
from delivery.channels.protocol import ChannelError, Identity, Option, Outcome, Post, Sent, Traits
from delivery.channels.public import Record, Target, Thread, Unconfirmed
from delivery.channels.service import Service, Wire, fields_of, json_object, parsed
from provenance.text.characters import storable

SITE = "https://zenn.dev"
_URL = re.compile(r"https?://[!#-;=?-~]*[A-Za-z0-9/=_#&%~+-]")
_BLOCK_END = re.compile(r"<br>|</(?:p|div|li|pre|tr|blockquote|h[1-6])>")


class _User(Wire):
    id: str = Field(min_length=1)
    username: str = Field(min_length=1)


class _Entry(Wire):
    slug: str = Field(min_length=1)
    # The JSON endpoints use snake_case, and the page's own data camelCase.
    html: str = Field(validation_alias=AliasChoices("body_html", "bodyHtml"))
    user: _User


class _Comment(_Entry):
    children: "list[_Comment] | None" = None


class _Comments(Wire):
    """Where Zenn keeps an article's comments is not documented, so each likely place is tried."""

    comments: list[_Comment] | None = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("article", "comments"),
            "comments",
            AliasPath("props", "pageProps", "article", "comments"),
            AliasPath("props", "pageProps", "comments"),
        ),
    )


class _Article(_Entry):
    title: str = ""
    path: str = Field("", pattern=r"^(/[\w-]+/articles/[\w-]+)?$")
    comments_count: int | None = Field(None, validation_alias=AliasChoices("comments_count", "commentsCount"))
    body_updated_at: str | None = None


class ZennSite(Service):
    name, site = "Zenn", SITE


class ZennChannel(PublicAdapter):
    service_class = ZennSite
    traits = Traits(
        public=True,
        manual=True,
        title="Zenn",
        guide="channels/zenn.md",
        options=(Option("username", _("User name"), _("The Zenn user who will post."), required=True),),
    )

    def identify(self) -> Identity:
        username = self.options["username"].removeprefix("@").lower()
        return Identity(username, username)

    def locate(self, url: str) -> Target:
        found = self.match_link(
            url,
            hosts={"zenn.dev"},
            path=r"/([\w-]{1,100})/articles/([\w-]{1,100})",
            example=f"{SITE}/USER/articles/SLUG",
        )
        return _target(found[2].lower(), f"/{found[1]}/articles/{found[2].lower()}")

    def read(self, address: Mapping[str, Any]) -> Thread:
        if not (data := fields_of(self.service.get(f"/api/articles/{address['slug']}"))):
            raise ChannelError(gettext_noop("Could not check: Zenn did not answer with a JSON object."))
        article = parsed(_Article, data.get("article"), "the article")
        if article.slug != address["slug"]:
            raise Unconfirmed(gettext_noop("Zenn answered with another article."))
        target = _target(article.slug, article.path or address["path"])
        comments, cut = [], ""
        try:
            listed = self._comments(data, target.address["path"], article.comments_count)
            comments = list(self._flattened(listed, article.slug))
            if article.comments_count is None:
                cut = gettext_noop("Could not check the comments: Zenn did not say how many there are.")
            elif len(comments) < article.comments_count:
                cut = (
                    f"Could not check the comments: Zenn listed {len(comments)} of {article.comments_count}."
                )
        except ChannelError as error:
            cut = str(error)
        return Thread(target, self._record(article, target.url), tuple(comments), is_article=True, cut=cut)

    def send(self, post: Post) -> Sent:
        return Sent(Outcome.UNKNOWN)

    def sightings(self, post: Post, *, remote_id: str, since: datetime) -> Iterator[Sighting]:
        """The person who posts may add a greeting. A reworded comment counts only if they give its link."""
        thread = self.read(post.address)
        words, links = _comparable(MarkdownIt("js-default").render(post.text))
        named = re.split(r"/|#comment-", remote_id.strip().rstrip("/"))[-1]
        for comment in thread.others:
            if comment.is_ours:
                its_words, its_links = _comparable(comment.text)
                holds_it = bool(words or links) and words in its_words and links <= its_links
                yield Sighting(comment.id, holds_it, comment.url, is_vouched_for=comment.id == named)
        if thread.cut:
            raise ChannelError(thread.cut)

    def _comments(self, data: Mapping[str, Any], path: str, count: int | None) -> list[_Comment]:
        """From the article's JSON, or else from the data that its web page embeds."""
        if (listed := parsed(_Comments, data, "the comments").comments) is not None or count == 0:
            return listed or []
        script = _tree(self.service.get(path).text).findtext(".//script[@id='__NEXT_DATA__']")
        if (listed := parsed(_Comments, json_object(script or ""), "the comments").comments) is None:
            raise Unconfirmed(gettext_noop("Could not check the comments: Zenn's reply has no list of them."))
        return listed

    def _flattened(self, comments: list[_Comment], parent_id: str) -> Iterator[Record]:
        for comment in comments:
            yield self._record(comment, f"{SITE}/link/comments/{comment.slug}", parent_id)
            yield from self._flattened(comment.children or [], comment.slug)

    def _record(self, entry: _Entry, url: str, parent_id: str = "") -> Record:
        article = entry if isinstance(entry, _Article) else None
        return Record(
            id=entry.slug,
            text=entry.html,
            readable=_visible_text(_tree(entry.html)),
            author=Identity(entry.user.id, entry.user.username),
            is_ours=entry.user.username.lower() == self.identify().id,
            url=url,
            method="Zenn's unofficial JSON",
            confirmation="author from user.id, text from body_html",
            parent_id=parent_id,
            title=article.title if article else "",
            updated_at=time_from(article.body_updated_at) if article else None,
        )


def _target(slug: str, path: str) -> Target:
    return Target(f"zenn:{slug}", SITE + path, {"slug": slug, "path": path})


def _tree(html: str) -> lxml.html.HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8")
    return lxml.html.document_fromstring(f"<div></div>{storable(html)}".encode(), parser=parser)


def _visible_text(tree: lxml.html.HtmlElement) -> str:
    for hidden in tree.xpath(
        "//script | //style | //*[contains(@class, 'embed') or contains(@class, 'link-card')]"
    ):
        hidden.drop_tree()
    markup = lxml.html.tostring(tree, encoding="unicode")
    return re.sub(r"\n\s*\n", "\n\n", _tree(_BLOCK_END.sub("\\g<0>\n", markup)).text_content()).strip()


def _comparable(html: str) -> tuple[str, set[str]]:
    """The visible words and the links' targets. Zenn may show a link as text, as an anchor or as a card."""
    tree = _tree(html)
    targets = " ".join(tree.xpath("//@href") + [unquote(card) for card in tree.xpath("//@data-content")])
    text = unicodedata.normalize("NFC", _visible_text(tree))
    links = {unquote(link).rstrip("/") for link in _URL.findall(f"{text} {targets}")}
    return "".join(_URL.sub("", text).split()), links
