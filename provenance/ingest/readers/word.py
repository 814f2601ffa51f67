"""Word documents, converted by mammoth. Comments, deleted and hidden text are left out."""

import io
import zipfile

import lxml.etree
import mammoth

from provenance.ingest.readers.document import Document, first_heading, stated_time
from provenance.ingest.readers.html import html_nodes
from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.office import open_package
from provenance.ingest.readers.surroundings import Surroundings

_STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name^='toc'] => !
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='Code'] => pre:separator('\\n')
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
"""
_XML = lxml.etree.XMLParser(resolve_entities=False)
_HIDDEN_RUNS = (
    "//*[local-name()='r'][*/*[local-name()='vanish' or local-name()='dstrike'][not(@*='0' or @*='false')]]"
)


def read_word(data: bytes, surroundings: Surroundings) -> Document:
    package = open_package(data)
    no_pictures = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(
        _without_hidden_text(package),
        style_map=_STYLES,
        convert_image=no_pictures,
        include_embedded_style_map=False,
    ).value
    nodes = html_nodes(html, surroundings)
    facts = {}
    if "docProps/core.xml" in package.namelist():
        core = lxml.etree.fromstring(package.read("docProps/core.xml"), _XML)
        facts = {lxml.etree.QName(each).localname: one_line(each.text or "") for each in core.iterfind("*")}
    title = first_heading(nodes) or facts.get("title", "")
    return Document(html, nodes, "word", title, facts.get("creator", ""), stated_time(facts.get("modified")))


def _without_hidden_text(package: zipfile.ZipFile) -> io.BytesIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as rewritten:
        for name in package.namelist():
            part = package.read(name) if name.endswith((".xml", ".rels")) else b""
            if name.startswith("word/") and (b"vanish" in part or b"dstrike" in part):
                tree = lxml.etree.fromstring(part, _XML)
                for run in tree.xpath(_HIDDEN_RUNS):
                    run.getparent().remove(run)
                part = lxml.etree.tostring(tree)
            rewritten.writestr(name, part)
    return copy
