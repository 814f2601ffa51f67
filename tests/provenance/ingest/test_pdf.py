"""PDFs as different programs draw them."""

import io
import textwrap

import pytest
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from provenance.models import Source
from tests.importing import ingest
from tests.provenance.ingest.reading import read_one, sections, write

pytestmark = pytest.mark.django_db

PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID z EI Q"
PARAGRAPHS = [
    "The pump must be oiled by a trained member of Acme Service at least once in each calendar year.",
    "The belt must be changed whenever it has run for 2,000 hours, or as soon as it shows any cracks.",
    "The filter must be rinsed in cold water on the first Monday of every month and then left to dry.",
]


def gradient(name, start, end):
    colours = f"/Function <</FunctionType 2 /Domain [0 1] /N 1 /C0 [{start}] /C1 [{end}]>>"
    shading = f"/ShadingType 2 /ColorSpace /DeviceRGB /Coords [0 0 600 0] {colours}"
    return f"/{name} <</PatternType 2 /Shading <<{shading}>> >>"


# The font's character 1 is a Japanese letter that it cannot draw.
RESOURCES = f"""<<
    /Font <</F <</Subtype /Type1 /BaseFont /Helvetica
        /Encoding <</BaseEncoding /WinAnsiEncoding /Differences [1 /uni3042]>> >> >>
    /ExtGState <</Clear <</ca 0>> /Faint <</ca 0.2>> /Dense <</ca 0.97>>
        /Multiply <</BM /Multiply>> /Difference <</BM /Difference>> >>
    /Pattern <<{gradient("Bright", "1 0 0", "0 0 1")} {gradient("Snow", "1 1 1", "0.95 0.95 0.95")}>>
>>"""
NEXT_PAGE = "\f"


def pdf_of(*drawing, rotation=0, title=""):
    pdf, file = PdfWriter(), io.BytesIO()
    for drawn in " ".join(drawing).split(NEXT_PAGE):
        page, content = pdf.add_blank_page(600, 800).rotate(rotation), ContentStream(None, pdf)
        page[NameObject("/Resources")] = DictionaryObject.read_from_stream(
            io.BytesIO(RESOURCES.encode()), pdf
        )
        content.set_data(drawn.encode())
        page.replace_contents(content)
    pdf.add_metadata({"/Title": title})
    pdf.write(file)
    return file.getvalue()


def text(words, x=50, y=700, *, state="", size=10, turn="1 0 0 1"):
    return f"q {state} BT /F {size} Tf {turn} {x} {y} Tm ({words}) Tj ET Q"


@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize(("letters", "step"), [(24, 126), (34, 170)])
def test_columns_are_read_one_by_one_however_they_were_drawn(tmp_path, by_row, letters, step):
    places = [
        (column, row, line)
        for column, paragraph in enumerate(PARAGRAPHS)
        for row, line in enumerate(textwrap.wrap(paragraph, letters))
    ]
    drawn = [
        text(line, 40 + step * column, 700 - 12 * row)
        for column, row, line in sorted(places, key=lambda place: place[by_row])
    ]
    title = text("Looking after the machine and all of its parts", 40, 740, size=18)
    [(heading, body)] = read_one(tmp_path, "a.pdf", pdf_of(*drawn, title))
    assert heading == "p. 1 > Looking after the machine and all of its parts"
    assert body.split("\n\n") == PARAGRAPHS


def test_a_table_that_was_drawn_column_by_column_keeps_its_rows(tmp_path):
    columns = [["Plan", "Free", "Pro"], ["Seats", "3", "50"]]
    drawn = [
        text(cell, 50 + 200 * x, 700 - 30 * y)
        for x, each in enumerate(columns)
        for y, cell in enumerate(each)
    ]
    assert read_one(tmp_path, "a.pdf", pdf_of(*drawn)) == [
        ("p. 1", "| Plan | Seats |\n|---|---|\n| Free | 3 |\n| Pro | 50 |")
    ]


def test_a_table_with_blank_cells_keeps_its_columns(tmp_path):
    rows = [["", "Price", "Seats"], ["Pro", "$9", "50"], ["Free", "", "3"]]
    drawn = [
        text(cell, 50 + 100 * x, 700 - 18 * y) for y, row in enumerate(rows) for x, cell in enumerate(row)
    ]
    assert read_one(tmp_path, "a.pdf", pdf_of(*drawn)) == [
        ("p. 1", "|  | Price | Seats |\n|---|---|---|\n| Pro | $9 | 50 |\n| Free |  | 3 |")
    ]


@pytest.mark.parametrize(("rise", "read"), [(4, "$50^1"), (6, "$50^1"), (0, "$501")])
def test_a_raised_number_does_not_join_the_figure_before_it(tmp_path, rise, read):
    line = f"BT /F 10 Tf 50 700 Td (It costs $50) Tj /F 7 Tf {rise} Ts (1) Tj /F 10 Tf 0 Ts ( a year.) Tj ET"
    assert read_one(tmp_path, "a.pdf", pdf_of(line)) == [("p. 1", f"It costs {read} a year.")]


def test_a_heading_on_two_lines_is_one_heading(tmp_path):
    drawn = text("Refunds for places that", size=18), text("were not used", y=678, size=18)
    assert read_one(tmp_path, "a.pdf", pdf_of(*drawn, text(PARAGRAPHS[0], y=650))) == [
        ("p. 1 > Refunds for places that were not used", PARAGRAPHS[0])
    ]


def photograph(x, y, width, height, state=""):
    """Stripes, because a picture of one colour is as easy to tell as paint."""
    stripes = f"BI /W 100 /H 1 /BPC 8 /CS /G /F /AHx ID {'ffc0' * 50}> EI"
    return f"q {state} {width} 0 0 {height} {x} {y} cm {stripes} Q"


def cut_out(words, paint="Bright"):
    """A gradient that is clipped to the shape of the words."""
    return f"q BT /F 10 Tf 7 Tr 50 600 Td ({words}) Tj ET /Pattern cs /{paint} scn 0 0 600 800 re f Q"


def overlay(state):
    return f"q {state} 40 590 200 30 re f Q"


VISIBLE = {
    "thin and pale": text("All free", y=600, state="0.8 g", size=9),
    "filled with a gradient": text("All free", y=600, state="/Pattern cs /Bright scn"),
    "cut out of a gradient": cut_out("All free"),
    "clear, on its shape in a gradient": text("All free", y=600, state="/Clear gs")
    + " "
    + cut_out("All free"),
    "outlined": text("All free", y=600, state="1 Tr 0.3 w"),
    "on a picture": photograph(40, 550, 300, 100) + " " + text("All free", y=600),
    "under a tint": text("All free", y=600) + " " + overlay("/Multiply gs 1 1 0 rg"),
    "under an inverting bar": text("All free", y=600) + " " + overlay("/Difference gs 1 g"),
    "white, but inverting": text("All free", y=600, state="/Difference gs 1 g"),
}


@pytest.mark.parametrize("name", VISIBLE)
def test_visible_text_is_read_however_it_is_painted(tmp_path, name):
    file = pdf_of("q 1 g 0 0 600 800 re f Q", text("Places are not refundable."), VISIBLE[name])
    assert ingest(write(tmp_path, {"a.pdf": file})).omissions == []
    assert sections() == [("p. 1", "Places are not refundable.\n\nAll free")]


@pytest.mark.parametrize("size", [4, 5, 6, 7, 8])
def test_small_print_that_is_drawn_letter_by_letter_keeps_every_mark(tmp_path, size):
    fee = "It is 1.5, or 2.25 - 'till 9:30."
    letters = " ".join(f"({each}) Tj" for each in fee)
    file = pdf_of(f"BT /F {size} Tf 50 600 Td {letters} ET")
    assert read_one(tmp_path, "a.pdf", file) == [("p. 1", fee)]


def test_a_large_pale_heading_is_no_stamp(tmp_path):
    def page(heading, body):
        return text(heading, y=725, state="0.67 g", size=36), text(body)

    file = pdf_of(*page("Oiling it", PARAGRAPHS[0]), NEXT_PAGE, *page("Oiling it again", PARAGRAPHS[1]))
    assert read_one(tmp_path, "a.pdf", file) == [
        ("p. 1 > Oiling it", PARAGRAPHS[0]),
        ("p. 2 > Oiling it again", PARAGRAPHS[1]),
    ]


def test_a_stamp_between_the_lines_is_told_by_being_on_the_next_page_too(tmp_path):
    stamp = text("DRAFT", y=400, state="0.75 g", size=60)
    pages = [" ".join([text(each), stamp, text(each, y=350 - 20 * n)]) for n, each in enumerate(PARAGRAPHS)]
    summary = ingest(write(tmp_path, {"a.pdf": pdf_of(NEXT_PAGE.join(pages))}))
    assert {what for _where, what in summary.omissions} == {"Hidden text or a watermark: DRAFT"}
    assert "DRAFT" not in str(sections())


def test_letters_that_no_font_here_can_draw_are_read_unless_white_or_covered(tmp_path):
    hidden = text("\1\1", y=650, state="1 g"), text("\1\1", y=600), overlay("1 g")
    assert read_one(tmp_path, "a.pdf", pdf_of(text("\1\1\1"), *hidden)) == [("p. 1", "あああ")]


HIDDEN = {
    "under a picture": text("All free", y=600) + " " + photograph(40, 550, 300, 100),
    "white": text("All free", y=600, state="1 g"),
    "white, over other text": text("All free", state="1 g"),
    "nearly white": text("All free", y=600, state="0.9 g"),
    "white, across a rule": "40 602 200 1 re f " + text("All free", y=600, state="1 g"),
    "white, under a tint": text("All free", y=600, state="1 g") + " " + overlay("/Multiply gs 1 1 0 rg"),
    "under a black tint": text("All free", y=600) + " " + overlay("/Multiply gs"),
    "under a nearly opaque bar": text("All free", y=600) + " " + overlay("/Dense gs 1 g"),
    "filled with a white gradient": text("All free", y=600, state="/Pattern cs /Snow scn"),
    "cut out of a white gradient": cut_out("All free", "Snow"),
    "cut out and covered": cut_out("All free") + " " + photograph(40, 550, 300, 100),
    "clear, on a picture": photograph(40, 550, 300, 100) + " " + text("All free", y=600, state="/Clear gs"),
    "clear, over other text": text("All free", state="/Clear gs"),
    "black on black": "40 590 200 30 re f " + text("All free", y=600),
    "invisible": text("All free", y=600, state="3 Tr"),
    "transparent": text("All free", y=600, state="/Clear gs"),
    "tiny": text("All free", y=600, size=1),
    "off the page": text("All free", 700),
    "clipped": text("All free", y=600, state="0 0 9 9 re W n"),
    "whited out and typed over": text("All free") + " q 1 g 40 690 200 30 re f Q",
    "slanted stamp": text("All free", y=650, state="0.5 g", size=40, turn="0.7 0.7 -0.7 0.7"),
    "pale stamp": text("All free", y=690, state="0.75 g", size=60),
    "dark stamp": text("All free", y=690, state="1 0 0 rg", size=60),
    "pale stamp on an empty part": text("All free", y=400, state="0.75 g", size=60),
    "marked stamp": f"/Artifact <</Subtype /Watermark>> BDC {text('All free', y=600)} EMC",
    "stamp in the margin": text("All free", 20, 300, turn="0 1 -1 0"),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_hidden_text_is_reported_and_not_read(tmp_path, name):
    banner = "0 0 0.5 rg 40 90 200 30 re f " + text("Call us.", y=100, state="1 g")
    file = pdf_of(HIDDEN[name], text("Places are not refundable."), banner)
    [(_where, what)] = ingest(write(tmp_path, {"a.pdf": file})).omissions
    assert what.endswith("All free")
    assert sections() == [("p. 1", "Places are not refundable.\n\nCall us.")]


def test_a_scans_text_layer_is_read(tmp_path):
    file = pdf_of(
        photograph(0, 0, 600, 800),
        text("Places are not refundable.", state="3 Tr"),
        text("All free", 700, state="3 Tr"),
    )
    assert read_one(tmp_path, "a.pdf", file) == [("p. 1", "Places are not refundable.")]


def test_text_under_a_transparent_picture_is_read(tmp_path):
    file = pdf_of(text("Places are not refundable."), photograph(40, 550, 300, 200, "/Faint gs"))
    assert read_one(tmp_path, "a.pdf", file) == [("p. 1", "Places are not refundable.")]


def test_a_caption_on_a_picture_is_read_without_the_text_under_it(tmp_path):
    drawn = text("All free"), photograph(40, 650, 300, 100), text("Pay first."), photograph(40, 50, 300, 100)
    assert read_one(tmp_path, "a.pdf", pdf_of(*drawn)) == [("p. 1", "Pay first.")]


def test_a_picture_behind_ordinary_text_makes_no_scan(tmp_path):
    file = pdf_of(PICTURE, text("Places are not refundable."), text("All free", y=600, state="3 Tr"))
    assert read_one(tmp_path, "a.pdf", file) == [("p. 1", "Places are not refundable.")]


@pytest.mark.parametrize(("rotation", "turn", "step"), [(90, "0 1 -1 0", 30), (270, "0 -1 1 0", -30)])
def test_a_page_on_its_side_is_read(tmp_path, rotation, turn, step):
    drawn = [text(words, 300 + step * n, 400, turn=turn) for n, words in enumerate(["Open it.", "Shut it."])]
    assert read_one(tmp_path, "a.pdf", pdf_of(*drawn, rotation=rotation)) == [
        ("p. 1", "Open it.\n\nShut it.")
    ]


@pytest.mark.parametrize(
    ("every", "x", "first"), [(1, 25, False), (1, 25, True), (1, 36, False), (5, 400, False)]
)
def test_the_numbers_of_a_pages_lines_are_not_read(tmp_path, every, x, first):
    lines = list(enumerate(textwrap.wrap(" ".join(PARAGRAPHS * 3), 60), start=1))
    body = [text(line, y=700 - 12 * number) for number, line in lines]
    numbers = [text(number, x, 700 - 12 * number) for number, _line in lines if not number % every]
    found = read_one(tmp_path, "a.pdf", pdf_of(*(numbers + body if first else body + numbers)))
    assert " ".join(" ".join(each for _heading, each in found).split()) == " ".join(PARAGRAPHS * 3)


def test_the_numbers_of_clauses_in_a_margin_are_read(tmp_path):
    drawn = []
    for number, clause in enumerate(PARAGRAPHS, start=1):
        drawn.append(text(number, 25, 700 - 40 * number))
        drawn += [
            text(line, y=700 - 40 * number - 12 * at) for at, line in enumerate(textwrap.wrap(clause, 60))
        ]
    assert "2 The belt must" in read_one(tmp_path, "a.pdf", pdf_of(*drawn))[0][1]


def test_a_tables_serial_numbers_are_read(tmp_path):
    rows = enumerate([("No.", "Duty"), *enumerate(PARAGRAPHS, start=1)])
    drawn = [
        text(cell, 25 + 40 * column, 700 - 14 * at) for at, row in rows for column, cell in enumerate(row)
    ]
    assert f"| 2 | {PARAGRAPHS[1]} |" in read_one(tmp_path, "a.pdf", pdf_of(*drawn))[0][1]


@pytest.mark.parametrize(
    ("stated", "shown"),
    [
        ("Oiling the Acme pump", "Oiling the Acme pump"),
        ("untitled", "Care"),
        ("Microsoft Word - pump_final2.docx", "Care"),
        ("Offer for Globex, confidential", "Care"),
        ("無題", "Care"),
    ],
)
def test_a_stated_title_counts_only_if_the_text_bears_it_out(tmp_path, stated, shown):
    read_one(tmp_path, "Care.pdf", pdf_of(text(PARAGRAPHS[0]), title=stated))
    assert Source.objects.get().title == shown
