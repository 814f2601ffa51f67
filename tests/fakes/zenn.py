"""Zenn's unofficial JSON: HTML only, nested comments, and several places where the comments might be."""

import itertools
import json
import re
from urllib.parse import quote

from markdown_it import MarkdownIt

from delivery.channels.testing.faults import Faults
from delivery.channels.testing.server import FakeServer, Response

US = {"id": 8, "username": "example_bot"}
AUTHOR = {"id": 7, "username": "aoi"}
SLUG = "example-slug-001"
PATH = f"/acme_pub/articles/{SLUG}"


def rendered(markdown):
    html = MarkdownIt("js-default", {"breaks": True}).render(markdown)

    def card(found):
        frame = f'<iframe data-content="{quote(found[1].replace("&amp;", "&"), safe="")}"></iframe>'
        return f'<p><span class="embed-block zenn-embedded">A page title{frame}</span></p>'

    html = re.sub(r"<p>(https?://[^\s<]+)</p>", card, html)
    return re.sub(r'(?<!")https?://[!-;=?-~]*[\w/]', r'<a href="\g<0>">\g<0></a>', html, flags=re.ASCII)


class FakeZenn(Faults, FakeServer):
    def __init__(self):
        super().__init__()
        self.article = {
            "id": 501,
            "slug": SLUG,
            "path": PATH,
            "title": "グループの上限",
            "body_html": "<h2>疑問</h2><p>グループの上限は何人ですか。</p>",
            "comments_count": 0,
            "user": AUTHOR,
            "publication": {"id": 3, "name": "acme_pub"},
        }
        self.comments = []
        self.comments_at = "article"  # or "top", "page" or "nowhere"
        self.firewall = False
        self._ids = itertools.count(0x0A1B2C3D4E5F60)

    def add_comment(self, markdown, user=AUTHOR, parent=None):
        number = next(self._ids)
        comment = {"id": number, "slug": f"{number:014x}", "body_html": rendered(markdown), "user": user}
        comment["children"] = []
        (parent["children"] if parent else self.comments).append(comment)
        self.article["comments_count"] += 1
        return comment

    def respond(self, request):
        if self.reads_fail:
            return self.OUTAGE
        if request.path == f"/api/articles/{SLUG}" and not self.firewall:
            inside = {"comments": self.comments} if self.comments_at == "article" else {}
            beside = {"comments": self.comments} if self.comments_at == "top" else {}
            return Response({"article": {**self.article, **inside}, **beside})
        if request.path == PATH and self.comments_at == "page":
            data = json.dumps({"props": {"pageProps": {"article": {}, "comments": self.comments}}})
            data = data.replace("body_html", "bodyHtml").replace("<", "\\u003c")
            return Response(f'<html><body><script id="__NEXT_DATA__">{data}</script></body></html>')
        return Response("<html><body>Just a moment…</body></html>")
