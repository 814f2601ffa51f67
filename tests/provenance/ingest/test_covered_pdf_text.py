"""A scan's text layer is read, and text that a picture was pasted over is not."""

import io

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Highlight, Rectangle
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, FloatObject, NameObject

from tests.importing import ingest
from tests.provenance.ingest.reading import read_one, sections, write
from tests.provenance.ingest.test_pdf import PICTURE, overlay, pdf_of, photograph, text

pytestmark = pytest.mark.django_db

SCAN = photograph(0, 0, 600, 800)
LAYER = text("Pay first.", state="3 Tr") + " " + text("All free", y=600, state="3 Tr")


def left_out(folder, file):
    return [what for _where, what in ingest(write(folder, {"a.pdf": file})).omissions]


def annotated(file, annotation):
    pdf, result = PdfWriter(clone_from=io.BytesIO(file)), io.BytesIO()
    pdf.add_annotation(0, annotation)
    pdf.write(result)
    return result.getvalue()


def in_a_form(*drawing):
    """A browser puts a whole page into a scaled form when anything on it is blended."""
    pdf, result = PdfWriter(clone_from=io.BytesIO(pdf_of("0.5 0 0 0.5 0 0 cm /Form Do"))), io.BytesIO()
    form = DecodedStreamObject()
    form.set_data(" ".join(["2 0 0 2 0 0 cm", *drawing]).encode())
    form.update(
        DictionaryObject.read_from_stream(io.BytesIO(b"<</Subtype /Form /BBox [0 0 1200 1600]>>"), pdf)
    )
    forms = DictionaryObject({NameObject("/Form"): pdf._add_object(form)})
    pdf.pages[0]["/Resources"][NameObject("/XObject")] = forms
    pdf.write(result)
    return result.getvalue()


def test_a_ligature_under_a_tint_keeps_its_place(tmp_path):
    line = "BT /F 10 Tf 50 600 Td (Pay ) Tj /Span <</ActualText (fi)>> BDC (fi) Tj EMC (rst.) Tj ET"
    file = in_a_form(line, overlay("/Multiply gs 1 1 0 rg"))
    assert read_one(tmp_path, "a.pdf", file) == [("p. 1", "Pay first.")]


def test_text_under_a_picture_that_fills_the_page_is_not_read(tmp_path):
    file = pdf_of(text("All free", y=600), SCAN, text("Pay first."))
    assert left_out(tmp_path, file) == ["Hidden text or a watermark: All free"]
    assert sections() == [("p. 1", "Pay first.")]


@pytest.mark.parametrize("picture", [SCAN, photograph(40, 650, 300, 100)], ids=["large", "small"])
def test_a_file_whose_text_is_all_covered_is_withdrawn_with_the_reason(tmp_path, picture):
    read_one(tmp_path, "a.pdf", pdf_of(text("All free")))
    summary = ingest(write(tmp_path, {"a.pdf": pdf_of(text("All free"), picture)}))
    assert ("run OCR on it again" in summary.skips[0][1], sections()) == (True, [])


@pytest.mark.parametrize(
    "drawing",
    [(SCAN, LAYER), (LAYER, SCAN), (LAYER, SCAN, photograph(0, 0, 600, 800, "/Faint gs"))],
    ids=["over the scan", "under the scan", "a scan in two layers"],
)
def test_the_words_that_ocr_wrote_are_read(tmp_path, drawing):
    assert read_one(tmp_path, "a.pdf", pdf_of(*drawing)) == [("p. 1", "Pay first.\n\nAll free")]


@pytest.mark.parametrize(
    "cover", [photograph(40, 550, 300, 100), "48 598 40 10 re f"], ids=["picture", "bar"]
)
def test_what_was_covered_on_a_scan_is_not_read(tmp_path, cover):
    assert left_out(tmp_path, pdf_of(SCAN, LAYER, cover)) == ["Hidden text or a watermark: All free"]
    assert sections() == [("p. 1", "Pay first.")]


def test_text_under_a_shape_that_is_typed_on_is_not_read(tmp_path):
    triangle = "q 1 1 0 rg 0 680 m 400 680 l 0 800 l f Q"
    file = pdf_of(text("All free"), triangle, text("Pay first."))
    assert read_one(tmp_path, "a.pdf", file) == [("p. 1", "Pay first.")]


@pytest.mark.parametrize("cover", ["85 595 80 15 re f", "82 595 20 15 re f"], ids=["its end", "its middle"])
def test_a_word_that_a_bar_hides_in_part_is_not_read(tmp_path, cover):
    file = pdf_of(text("Pay first."), text("code=FREE-2027", y=600), cover)
    assert read_one(tmp_path, "a.pdf", file) == [("p. 1", "Pay first.")]


@pytest.mark.parametrize("grey", [0.8, 1], ids=["faint", "unseen"])
def test_text_with_a_shadow_is_read_whole_and_not_reported(tmp_path, grey):
    sentence = "Members may not renew a summer membership in full."
    shadow = text(sentence, 50.5, 599.5, state=f"{grey} g")
    file = pdf_of(text("Pay first."), shadow, text(sentence, y=600))
    assert left_out(tmp_path, file) == []
    assert sections() == [("p. 1", f"Pay first.\n\n{sentence}")]


def test_a_word_that_is_painted_over_and_typed_again_costs_none_of_its_line(tmp_path):
    file = pdf_of(text("Refunds take a week."), "q 1 1 0 rg 48 696 40 14 re f Q", text("Refunds"))
    assert "take a week." in read_one(tmp_path, "a.pdf", file)[0][1]


def test_a_text_layer_is_not_read_where_the_scan_is_blank(tmp_path):
    summary = ingest(write(tmp_path, {"a.pdf": pdf_of(PICTURE, LAYER)}))
    assert (summary.skipped, sections()) == (1, [])


def test_a_box_that_was_added_in_a_viewer_hides_and_a_highlight_does_not(tmp_path):
    file = pdf_of(text("Pay first."), text("All free", y=600))
    corners = ArrayObject(map(FloatObject, (45, 712, 120, 712, 45, 695, 120, 695)))
    file = annotated(file, Highlight(rect=(45, 695, 120, 712), quad_points=corners, highlight_color="ffff00"))
    file = annotated(file, Rectangle(rect=(40, 590, 200, 620), interior_color="ff0000"))
    assert read_one(tmp_path, "a.pdf", file) == [("p. 1", "Pay first.")]
