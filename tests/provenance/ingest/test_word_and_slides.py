import struct
import zlib

import pytest

from provenance.kinds import Kind
from provenance.search.searcher import IndexSearcher
from tests.importing import ingest
from tests.provenance.ingest.office import deck_parts, links, word_parts, workbook_parts
from tests.provenance.ingest.reading import read_one, sections, write, zipped

pytestmark = pytest.mark.django_db

WHITE = '<w:color w:val="FFFFFF"/>'
STYLES = (
    '<w:style w:type="character" w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="Aside"><w:basedOn w:val="Secret"/></w:style>'
    '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/>'
    '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(runs, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{runs}</w:p>"


def heading(runs):
    return paragraph(runs, '<w:pStyle w:val="Heading1"/>')


def item(text, depth=0, number=1):
    return paragraph(run(text), f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>')


def numbering(*levels):
    """List 2 is the same as list 1, but starts again at 7."""
    defined = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (form, text) in enumerate(levels)
    )
    return (
        f'<w:abstractNum w:abstractNumId="0">{defined}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
    )


def read_word(folder, body, **others):
    return read_one(folder, "a.docx", zipped(word_parts(body, styles=STYLES, **others)))


def shape(text, x=0, y=0, *, look="", name="", fill="", role="", more=""):
    placeholder = f'<p:ph type="{role}"/>' if role else ""
    return (
        f"<p:sp><p:nvSpPr><p:cNvPr {name}/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
        f'<p:spPr><a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="100" cy="100"/></a:xfrm>{fill}</p:spPr>'
        f"<p:txBody><a:p><a:r>{look}<a:t>{text}</a:t></a:r></a:p>{more}</p:txBody></p:sp>"
    )


def solid(colour):
    return f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'


WHITE_LETTERS = f"<a:rPr>{solid('FFFFFF')}</a:rPr>"


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_a_note_stays_with_what_refers_to_it(tmp_path, kind):
    one, two = (f'<w:r><w:{kind}Reference w:id="{number}"/></w:r>' for number in (1, 2))
    notes = "".join(
        f'<w:{kind} w:id="{number}">{paragraph(run(text) + run("Old.", WHITE))}</w:{kind}>'
        for number, text in ((1, "From May."), (2, "Weekdays only."))
    )
    body = heading(run("Visits") + one) + paragraph(run("They are free.") + two)
    body += heading(run("Moving")) + paragraph(run("Tell us."))
    assert read_word(tmp_path, body, **{f"{kind}s": notes}) == [
        ("Visits", "From May.\n\nThey are free. (Weekdays only.)"),
        ("Moving", "Tell us."),
    ]


@pytest.mark.parametrize(
    ("form", "text", "labels"),
    [
        ("decimal", "Rule %1.", ["Rule 1.", "Rule 2."]),
        ("upperRoman", "Part %1", ["Part I", "Part II"]),
        ("japaneseCounting", "第%1条", ["第一条", "第二条"]),
    ],
)
def test_an_automatic_label_is_part_of_its_heading(tmp_path, form, text, labels):
    body = (heading(run("Sheds")) + paragraph(run("No."))) * 2
    found = read_word(tmp_path, body, numbering=numbering((form, text)))
    assert [name for name, _text in found] == [f"{label} Sheds" for label in labels]


def test_clauses_and_steps_have_the_numbers_that_word_shows(tmp_path):
    levels = numbering(("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"))
    body = (
        item("A") + item("B", 1) + item("C", 2) + item("D") + item("E", 1) + item("F") + item("G", number=2)
    )
    assert read_word(tmp_path, body, numbering=levels) == [
        ("", "1. A\n   1.1 B\n   (a) C\n2. D\n   2.1 E\n3. F\n\n7. G")
    ]


@pytest.mark.parametrize("look", ["<w:vanish/>", '<w:rStyle w:val="Aside"/>', WHITE, '<w:sz w:val="2"/>'])
def test_what_word_does_not_show_is_reported_and_not_read(tmp_path, look):
    on_navy = paragraph(run("Banner.", WHITE), '<w:shd w:val="clear" w:fill="000080"/>')
    file = zipped(word_parts(paragraph(run("Shown.") + run("Free!", look)) + on_navy, styles=STYLES))
    assert ingest(write(tmp_path, {"a.docx": file})).omissions == [("a.docx", "Hidden text: Free!")]
    assert sections() == [("", "Shown.\n\nBanner.")]


def test_a_slide_is_read_column_by_column_under_its_title(tmp_path):
    steps = '<a:p><a:pPr><a:buAutoNum type="arabicPeriod"/></a:pPr><a:r><a:t>Pay.</a:t></a:r></a:p>'
    plans = shape("Pro", 500, 200) + shape("Free", 0, 200) + shape("5 GB.", 0, 300)
    plans += f"<p:grpSp><p:grpSp>{shape('50 GB.', 500, 300, more=steps)}</p:grpSp></p:grpSp>"
    plans += shape("Plans", role="title") + shape("1", 900, 900, role="sldNum")
    hours = [("Phone", "9 to 5"), ("Chat", "All day"), ("Mail", "2 days")]
    grid = "".join(shape(text, 500 * x, 100 * y) for y, row in enumerate(hours) for x, text in enumerate(row))
    assert read_one(tmp_path, "a.pptx", zipped(deck_parts(plans, grid))) == [
        ("Plans", "Free\n\n5 GB.\n\nPro\n\n50 GB.\n\n1. Pay."),
        ("Plans > Slide 2", "|  |  |\n|---|---|\n| Phone | 9 to 5 |\n| Chat | All day |\n| Mail | 2 days |"),
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        shape("Free!", 2000),
        shape("Free!", 500, name='hidden="1"'),
        shape("Free!", 500, look=WHITE_LETTERS),
        shape("Free!", 500, look="<a:rPr><a:noFill/></a:rPr>"),
        shape("Free!", 500, look='<a:rPr sz="100"/>'),
    ],
    ids=["off the slide", "hidden", "white", "unpainted", "tiny"],
)
def test_what_a_deck_does_not_show_is_reported_and_not_read(tmp_path, hidden):
    shown = shape("Banner.", look=WHITE_LETTERS, fill=solid("000080"))
    summary = ingest(
        write(tmp_path, {"a.pptx": zipped(deck_parts(shown + hidden, shape("Old."), hidden=[1]))})
    )
    assert [what for _where, what in summary.omissions] == ["Hidden text: Free!", "The hidden slide 2"]
    assert sections() == [("Slide 1", "Banner.")]


def png(colour_type, *rows):
    """Two pixels wide. Each row starts with its filter."""
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", 2, len(rows), 8, colour_type, 0, 0, 0),
        b"IDAT": zlib.compress(b"".join(map(bytes, rows))),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )


def picture(x=490, *, effect="", frame="", outline="rect"):
    return (
        f'<p:pic><p:nvPicPr><p:cNvPr id="7"/></p:nvPicPr><p:blipFill><a:blip r:embed="r0">{effect}</a:blip>'
        f'</p:blipFill><p:spPr><a:xfrm {frame}><a:off x="{x}" y="0"/><a:ext cx="200" cy="200"/></a:xfrm>'
        f'<a:prstGeom prst="{outline}"/></p:spPr></p:pic>'
    )


JPEG, PRICE = b"\xff\xd8\xff\xe0", shape("Free!", 500)
FITTED = '<a:blipFill><a:blip r:embed="r0"/><a:stretch><a:fillRect l="60000"/></a:stretch></a:blipFill>'
COVERS = {
    "a photograph": (PRICE + picture(), JPEG, False),
    "a PNG without alpha": (PRICE + picture(), png(0, [0, 9, 9]), False),
    "a screenshot": (PRICE + picture(), png(4, [1, 9, 255, 0, 0], [4, 0, 0, 0, 0], [3, 0, 128, 0, 0]), False),
    "a filled box": (PRICE + shape("", 500, fill=solid("000080")), b"", False),
    "a clear PNG": (PRICE + picture(), png(4, [0, 9, 0, 9, 0], [0, 9, 0, 9, 255]), True),
    "a damaged PNG": (PRICE + picture(), png(0, [0, 9, 9])[:30], False),
    "a faded picture": (PRICE + picture(effect='<a:alphaModFix amt="20000"/>'), JPEG, True),
    "a turned picture": (PRICE + picture(frame='rot="2700000"'), JPEG, True),
    "a ring": (PRICE + picture(outline="donut"), JPEG, True),
    "a picture behind": (picture() + PRICE, JPEG, True),
    "a picture beside": (PRICE + picture(580), JPEG, True),
    "an unused placeholder": (PRICE + shape("", 500, fill=solid("000080"), role="pic"), b"", True),
    "a picture fitted into a box": (PRICE + shape("", 500, fill=FITTED), JPEG, True),
    "an empty box": (PRICE + shape("", 500), b"", True),
}


@pytest.mark.parametrize("name", COVERS)
def test_text_is_left_out_only_under_what_is_opaque(tmp_path, name):
    shapes, image, is_read = COVERS[name]
    parts = deck_parts(shape("Plans.") + shapes)
    parts |= {"ppt/_rels/0.xml.rels": links(("image", "image")), "ppt/image": image}
    summary = ingest(write(tmp_path, {"a.pptx": zipped(parts)}))
    assert ("Free!" in sections()[0][1], bool(summary.omissions)) == (is_read, not is_read)


def test_text_that_an_animation_uncovers_is_read(tmp_path):
    parts = deck_parts(PRICE + picture()) | {"ppt/_rels/0.xml.rels": links(("image", "a")), "ppt/a": JPEG}
    timing = '<p:timing><p:tnLst><p:spTgt spid="7"/></p:tnLst></p:timing>'
    parts["ppt/0.xml"] = parts["ppt/0.xml"].replace("</p:sld>", f"{timing}</p:sld>")
    assert read_one(tmp_path, "a.pptx", zipped(parts)) == [("Slide 1", "Free!")]


def test_white_text_on_a_dark_slide_is_read(tmp_path):
    dark = f"<p:bg><p:bgPr>{solid('000040')}</p:bgPr></p:bg>"
    deck = deck_parts(shape("Welcome.", look=WHITE_LETTERS), background=dark)
    assert read_one(tmp_path, "a.pptx", zipped(deck)) == [("Slide 1", "Welcome.")]


def test_runs_that_look_alike_are_joined_and_a_comment_is_not_read(tmp_path):
    runs = run("Pay ") + "<w:proofErr/>" + run("in ") + run("secret ", WHITE) + run("ten ") + run("days.")
    comments = f'<w:comment w:id="1">{paragraph(run("Really?"))}</w:comment>'
    parts = word_parts(paragraph(f'{runs}<w:r><w:commentReference w:id="1"/></w:r>'), comments=comments)
    assert read_one(tmp_path, "a.docx", zipped(parts)) == [("", "Pay in ten days.")]


ROW = '<row><c t="s"><v>0</v></c></row>'
REFUSED = {
    "long.docx": (lambda: zipped(word_parts(" " * 40_000_000)), "larger than 40 MB"),
    "many.docx": (lambda: zipped(word_parts("<w:p/>" * 500_000)), "XML elements"),
    "slow.docx": (lambda: zipped(word_parts(paragraph(run("A")) * 21_000)), "100000 XML elements"),
    "many.pptx": (lambda: zipped(deck_parts(shape("A") * 2001)), "2000 shapes"),
    "rows.xlsx": (lambda: zipped(workbook_parts(ROW * 100_001)), "100000 rows"),
    "shared.xlsx": (lambda: zipped(workbook_parts(ROW * 1000, ["a" * 30_000])), "larger than 25 MB"),
    "far.xlsx": (lambda: zipped(workbook_parts('<row r="1000000000"/>')), "damaged"),
    "blank.xlsx": (lambda: zipped(workbook_parts("")), "no readable text"),
    "empty.xlsx": (lambda: b"", "It is empty"),
    "locked.xlsx": (lambda: b"\xd0\xcf\x11\xe0" + bytes(500), "password"),
    "text.docx": (lambda: b"Hello", "not in the format"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_is_not_read_says_why(tmp_path, name):
    make, cause = REFUSED[name]
    summary = ingest(write(tmp_path, {name: make()}))
    assert cause in (summary.failures + summary.skips)[0][1]


def test_a_question_about_one_rule_finds_no_other(tmp_path):
    body = "".join(heading(run(name)) + paragraph(run(f"No {name}.")) for name in ("sheds", "fires", "hoses"))
    read_word(tmp_path, body, numbering=numbering(("decimal", "Rule %1.")))
    hits = IndexSearcher().search("I got a letter about rule 2. What is rule 2?", kinds=list(Kind), limit=3)
    assert [hit.heading for hit in hits] == ["Rule 2. fires"]
