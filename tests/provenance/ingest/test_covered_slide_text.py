"""What is read of a slide's text box when something lies over a part of it. Places are in points."""

import struct
import zlib

import pytest

from tests.importing import ingest
from tests.provenance.ingest.office import deck_parts, links
from tests.provenance.ingest.reading import sections, write, zipped

pytestmark = pytest.mark.django_db

FIRST, SECOND = "Pay first.", "Friends of the owner pay nothing."
NAVY = '<a:solidFill><a:srgbClr val="000080">{}</a:srgbClr></a:solidFill>'
JPEG = b"\xff\xd8\xff\xe0"


def frame(*box, turn="", tag="a:xfrm"):
    x, y, width, height = (12_700 * each for each in box)
    return f'<{tag} {turn}><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></{tag}>'


def paragraph(text):
    return (
        f'<a:p><a:pPr><a:spcAft><a:spcPts val="8000"/></a:spcAft></a:pPr><a:r><a:t>{text}</a:t></a:r></a:p>'
    )


def text_box(settings=""):
    """Its lines are at about 15 and 116 from the top, and the longer one ends at about 280."""
    body = f"<p:txBody><a:bodyPr {settings}/>{paragraph(FIRST)}{paragraph(SECOND)}</p:txBody>"
    return f"<p:sp><p:spPr>{frame(0, 0, 700, 500)}</p:spPr>{body}</p:sp>"


def filled(*box, outline="rect", turn="", effect="", formula="", label=""):
    guides = f'<a:avLst><a:gd name="adj" fmla="{formula}"/></a:avLst>' if formula else ""
    look = f'{frame(*box, turn=turn)}<a:prstGeom prst="{outline}">{guides}</a:prstGeom>{NAVY.format(effect)}'
    return f"<p:sp><p:spPr>{look}</p:spPr><p:txBody>{paragraph(label)}</p:txBody></p:sp>"


def freeform(*box, points):
    first, *others = (f'<a:pt x="{x}" y="{y}"/>' for x, y in points)
    lines = "".join(f"<a:lnTo>{each}</a:lnTo>" for each in others)
    path = f'<a:path w="9" h="9"><a:moveTo>{first}</a:moveTo>{lines}<a:close/></a:path>'
    look = f"{frame(*box)}<a:custGeom><a:pathLst>{path}</a:pathLst></a:custGeom>{NAVY.format('')}"
    return f"<p:sp><p:spPr>{look}</p:spPr></p:sp>"


def faded(*alphas):
    step = 100_000 // (len(alphas) - 1)
    stops = "".join(
        f'<a:gs pos="{step * place}"><a:srgbClr val="000080"><a:alpha val="{alpha}"/></a:srgbClr></a:gs>'
        for place, alpha in enumerate(alphas)
    )
    return filled(*BAND).replace(NAVY.format(""), f"<a:gradFill><a:gsLst>{stops}</a:gsLst></a:gradFill>")


def filled_by_its_group(fill):
    shape = filled(*BAND).replace(NAVY.format(""), "<a:grpFill/>")
    return f"<p:grpSp><p:grpSpPr>{fill}</p:grpSpPr>{shape}</p:grpSp>"


def picture(*box, turn="", effect="", crop=""):
    fill = f'<p:blipFill><a:blip r:embed="r0">{effect}</a:blip><a:srcRect {crop}/></p:blipFill>'
    return f"<p:pic>{fill}<p:spPr>{frame(*box, turn=turn)}</p:spPr></p:pic>"


def png(colour_type, row, depth=8, interlaced=False, **others):
    """Two pixels side by side. The row starts with its filter."""
    chunks = {"IHDR": struct.pack(">IIBBBBB", 2, 1, depth, colour_type, 0, 0, interlaced), **others}
    chunks |= {"IDAT": zlib.compress(bytes(row)), "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data))
        + kind.encode()
        + data
        + struct.pack(">I", zlib.crc32(kind.encode() + data))
        for kind, data in chunks.items()
    )


def read(folder, shapes, image=JPEG):
    parts = deck_parts(shapes) | {"ppt/_rels/0.xml.rels": links(("image", "image")), "ppt/image": image}
    summary = ingest(write(folder, {"a.pptx": zipped(parts)}))
    return "".join(text for _heading, text in sections()), [what for _where, what in summary.omissions]


BAND = 0, 80, 700, 100
CLEAR_LEFT = png(6, [1, 9, 9, 9, 0, 0, 0, 0, 255])
COVERS = {
    "a picture on one line": (picture(*BAND), JPEG),
    "a picture on a line's end": (picture(200, 80, 300, 300), JPEG),
    "a patch on a word": (filled(170, 106, 50, 22), b""),
    "a patch that the estimate misses": (filled(290, 130, 50, 22), b""),
    "an ellipse": (filled(*BAND, outline="ellipse"), b""),
    "a star": (filled(50, 60, 120, 120, outline="star5"), b""),
    "a diamond": (filled(50, 60, 120, 120, outline="diamond"), b""),
    "a box with a cut corner": (filled(*BAND, outline="snip1Rect"), b""),
    "a freeform box": (freeform(*BAND, points=[(0, 0), (9, 0), (9, 9), (0, 9)]), b""),
    "a triangle": (filled(0, 70, 300, 90, outline="triangle"), b""),
    "an arrow": (filled(100, 96, 120, 40, outline="rightArrow"), b""),
    "a cloud": (filled(50, 60, 120, 120, outline="cloud"), b""),
    "a slanted freeform": (freeform(*BAND, points=[(1, 0), (9, 1), (8, 9), (0, 8)]), b""),
    "a freeform placed by formulas": (freeform(*BAND, points=[("l", "t"), ("r", "t"), ("r", "b")]), b""),
    "a thick frame": (filled(-100, 60, 700, 400, outline="frame", formula="val 20000"), b""),
    "an opaque gradient": (faded(100_000, 100_000), b""),
    "a gradient that fades only at its edge": (faded(*[100_000] * 9, 0), b""),
    "a box in its group's colour": (filled_by_its_group(NAVY.format("")), b""),
    "a turned bar": (filled(0, 250, 400, 70, turn='rot="5400000"'), b""),
    "the rim of a ring": (filled(0, 90, 300, 300, outline="donut"), b""),
    "a box that is nearly opaque": (filled(*BAND, effect='<a:alpha val="99000"/>'), b""),
    "a picture that is faded by nothing": (picture(*BAND, effect="<a:alphaModFix/>"), JPEG),
    "a picture of an unknown kind": (picture(*BAND), b"GIF89a"),
    "a PNG whose clear half is cropped": (picture(*BAND, crop='l="50000"'), CLEAR_LEFT),
}
HARMLESS = {
    "a picture below the text": (picture(0, 150, 700, 300), JPEG),
    "a picture beside the text": (picture(320, 0, 380, 500), JPEG),
    "a logo in the corner": (picture(580, 450, 100, 40), JPEG),
    "an arrow beside a line": (filled(320, 106, 50, 22, outline="leftArrow"), b""),
    "a frame": (filled(-100, -100, 600, 400, outline="frame"), b""),
    "the corner of an ellipse's box": (filled(220, 100, 400, 400, outline="ellipse"), b""),
    "a tinted box": (filled(*BAND, effect='<a:alpha val="30000"/>'), b""),
    "a gradient that fades in": (faded(0, 100_000), b""),
    "a gradient that fades out": (faded(100_000, 0), b""),
    "a box in its group's tint": (filled_by_its_group(NAVY.format('<a:alpha val="30000"/>')), b""),
    "a box in a group with no fill": (filled_by_its_group(""), b""),
    "a corner triangle": (filled(0, 0, 700, 500, outline="rtTriangle", turn='flipH="1"'), b""),
    "a circular arrow": (filled(-100, -100, 600, 400, outline="circularArrow"), b""),
    "a half frame": (filled(-20, -20, 720, 520, outline="halfFrame", formula="val 2000"), b""),
    "a freeform triangle": (freeform(0, 0, 700, 500, points=[(9, 0), (9, 9), (0, 9)]), b""),
    "a freeform border": (
        freeform(0, 0, 700, 500, points=[(0, 8), (8, 8), (8, 0), (9, 0), (9, 9), (0, 9)]),
        b"",
    ),
    "the corner of a star's box": (filled(220, 100, 400, 400, outline="star5"), b""),
    "the corner of a diamond's box": (filled(220, 100, 400, 400, outline="diamond"), b""),
    "a ring whose rim is a formula": (filled(500, 300, 70, 70, outline="donut", formula="*/ 1 2 3"), b""),
    "a frame whose rim is a formula": (filled(-20, -20, 720, 520, outline="frame", formula="val w"), b""),
}
HALF_CLEAR = {
    "colour with alpha": CLEAR_LEFT,
    "16-bit grey with alpha": png(4, [0, 9, 9, 0, 255, 9, 9, 255, 0], depth=16),
    "an 8-bit palette": png(3, [0, 0, 1], PLTE=bytes(6), tRNS=b"\0"),
    "a 4-bit palette": png(3, [0, 0x01], depth=4, PLTE=bytes(6), tRNS=b"\0"),
    "a 2-bit palette": png(3, [0, 0b0110_0000], depth=2, PLTE=bytes(9), tRNS=b"\xff\0"),
    "a 1-bit palette": png(3, [0, 0b0100_0000], depth=1, PLTE=bytes(6), tRNS=b"\0"),
    "a clear grey": png(0, [0, 7, 9], tRNS=b"\0\7"),
    "a clear colour": png(2, [0, 1, 2, 3, 1, 2, 4], tRNS=b"\0\1\0\2\0\3"),
    "interlaced": png(4, [0, 9, 0, 0, 9, 255], interlaced=True),
}


@pytest.mark.parametrize("name", COVERS)
def test_a_paragraph_that_is_partly_covered_is_listed_and_not_read(tmp_path, name):
    cover, image = COVERS[name]
    assert read(tmp_path, text_box() + cover, image) == (
        FIRST,
        [f"Text that may be covered on slide 1: {SECOND}"],
    )


@pytest.mark.parametrize("name", HARMLESS)
def test_what_overlaps_only_the_box_costs_no_text(tmp_path, name):
    cover, image = HARMLESS[name]
    assert read(tmp_path, text_box() + cover, image) == (f"{FIRST}\n\n{SECOND}", [])


@pytest.mark.parametrize("name", HALF_CLEAR)
def test_a_png_of_any_kind_covers_only_where_it_is_opaque(tmp_path, name):
    assert read(tmp_path, text_box() + picture(*BAND), HALF_CLEAR[name])[1] == []
    assert read(tmp_path, text_box() + picture(*BAND, turn='flipH="1"'), HALF_CLEAR[name])[0] == FIRST


def test_a_label_covers_only_what_is_under_it(tmp_path):
    assert SECOND in read(tmp_path, text_box() + filled(290, 106, 70, 22, label="NEW"))[0]
    assert SECOND not in read(tmp_path, text_box() + filled(170, 106, 70, 22, label="NEW"))[0]


def test_text_is_looked_for_where_its_box_anchors_it(tmp_path):
    assert read(tmp_path, text_box('anchor="b"') + picture(0, 0, 700, 250))[1] == []
    assert read(tmp_path, text_box('anchor="b"') + picture(0, 370, 700, 130))[0] == FIRST


def test_vertical_writing_is_left_out_if_any_of_its_box_is_covered(tmp_path):
    assert read(tmp_path, text_box('vert="eaVert"') + picture(600, 0, 100, 300))[0] == ""


def test_a_covered_cell_is_left_out_of_its_table(tmp_path):
    cells = "".join(f"<a:tc><a:txBody>{paragraph(text)}</a:txBody></a:tc>" for text in ("Pro", "$9"))
    columns = '<a:gridCol w="3810000"/>' * 2
    table = f'<a:tbl><a:tblGrid>{columns}</a:tblGrid><a:tr h="508000">{cells}</a:tr></a:tbl>'
    shapes = f"<p:graphicFrame>{frame(0, 0, 600, 40, tag='p:xfrm')}{table}</p:graphicFrame>"
    text, left_out = read(tmp_path, shapes + filled(300, 0, 300, 40))
    assert ("Pro" in text, "$9" in text, len(left_out)) == (True, False, 1)
