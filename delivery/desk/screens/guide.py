"""The manual of the installed version, so that a form can link to its guide without the internet."""

from pathlib import Path
from typing import Any

from django.http import Http404
from django.urls import reverse
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

from delivery.desk.screens.base import Screen

# A wheel has the manual's text inside the package, and a checkout has it at the top.
_PACKAGED, _CHECKED_OUT = Path(__file__).parents[1] / "manual", Path(__file__).parents[3] / "docs"
MANUAL = (_PACKAGED if _PACKAGED.is_dir() else _CHECKED_OUT).resolve()

_MARKDOWN = MarkdownIt("js-default").use(anchors_plugin, max_level=4)
_MARKDOWN.add_render_rule("image", lambda *token: "")  # the wheel has no images


def guide_url(guide: str) -> str:
    """`guide` is a page of the manual, or a web address if the adapter comes from another package."""
    if guide.startswith(("https://", "http://")):
        return guide
    return reverse("admin:guide", args=[guide]) if guide in _pages() else ""


class GuideScreen(Screen):
    """Addresses mirror the folder, so the pages' links to each other work as they are."""

    template = "desk/guide.html"

    def context(self) -> dict[str, Any]:
        if (page := _pages().get(self.kwargs["page"])) is None:
            raise Http404
        text = page.read_text(encoding="utf-8")
        markdown = text if page.suffix == ".md" else f"# {page.name}\n\n````\n{text}\n````"
        title, _, body = markdown.partition("\n")
        return {"title": title.lstrip("# "), "body": mark_safe(_MARKDOWN.render(body))}


def _pages() -> dict[str, Path]:
    texts = (each for each in MANUAL.rglob("*") if each.suffix in (".md", ".yaml"))
    return {each.relative_to(MANUAL).as_posix(): each for each in texts}
