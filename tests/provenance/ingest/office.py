"""The least XML that makes a Word, Excel or PowerPoint file."""

_FORMATS = "http://schemas.openxmlformats.org"
_LINKS = f"{_FORMATS}/officeDocument/2006/relationships"
_SHEETS = f'xmlns="{_FORMATS}/spreadsheetml/2006/main" xmlns:r="{_LINKS}"'
_SLIDES = f'xmlns:p="{_FORMATS}/presentationml/2006/main" xmlns:a="{_FORMATS}/drawingml/2006/main"'
_SLIDES += f' xmlns:r="{_LINKS}"'


def links(*targets):
    """Each is a type and a target, and its id is its place."""
    each = "".join(
        f'<Relationship Id="r{place}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for place, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{_FORMATS}/package/2006/relationships">{each}</Relationships>'


def word_parts(body, **others):
    return {
        f"word/{name}.xml": f'<w:{name} xmlns:w="{_FORMATS}/wordprocessingml/2006/main">{xml}</w:{name}>'
        for name, xml in {"document": f"<w:body>{body}</w:body>", **others}.items()
    }


def workbook_parts(rows, strings=()):
    types = "".join(
        f'<Override PartName="/xl/{name}.xml" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for name, kind in (("workbook", "sheet.main"), ("sharedStrings", "sharedStrings"))
    )
    shared = "".join(f"<si><t>{each}</t></si>" for each in strings)
    sheets = '<sheets><sheet name="One" sheetId="1" r:id="r0"/></sheets>'
    return {
        "[Content_Types].xml": f'<Types xmlns="{_FORMATS}/package/2006/content-types">{types}</Types>',
        "xl/workbook.xml": f"<workbook {_SHEETS}>{sheets}</workbook>",
        "xl/_rels/workbook.xml.rels": links(("worksheet", "one.xml")),
        "xl/sharedStrings.xml": f"<sst {_SHEETS}>{shared}</sst>",
        "xl/one.xml": f"<worksheet {_SHEETS}><sheetData>{rows}</sheetData></worksheet>",
    }


def deck_parts(*slides, hidden=(), background=""):
    """A slide is the XML of its shapes. It measures 1,000 by 1,000."""
    listed = "".join(f'<p:sldId r:id="r{place}"/>' for place in range(len(slides)))
    return {
        "_rels/.rels": links(("officeDocument", "ppt/presentation.xml")),
        "ppt/presentation.xml": f"<p:presentation {_SLIDES}><p:sldIdLst>{listed}</p:sldIdLst>"
        '<p:sldSz cx="1000" cy="1000"/></p:presentation>',
        "ppt/_rels/presentation.xml.rels": links(
            *(("slide", f"{place}.xml") for place in range(len(slides)))
        ),
    } | {
        f"ppt/{place}.xml": f'<p:sld {_SLIDES} show="{int(place not in hidden)}">'
        f"<p:cSld>{background}<p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"
        for place, shapes in enumerate(slides)
    }
