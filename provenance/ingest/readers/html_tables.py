"""HTML tables, as a header and rows that can each be read alone."""

from collections.abc import Callable

from lxml.html import HtmlElement

from provenance.ingest.readers.inline import one_line
from provenance.ingest.readers.tree import Table

_MAX_SPAN = 100


def rows_of(table: HtmlElement) -> list[HtmlElement]:
    return table.xpath("tr | */tr")


def holds_data(table: HtmlElement) -> bool:
    """False for a table that only lays out a page or frames some code."""
    return table.get("role") != "presentation" and table.xpath(
        "(thead or not(.//table | .//h1 | .//h2 | .//h3)) and boolean((tr | */tr)[count(td | th) > 1])"
        " and count(.//tr) > 1"
    )


def read_table(table: HtmlElement, text_of: Callable[[HtmlElement], str]) -> Table:
    rows = rows_of(table)
    grid = _grid(rows, text_of)
    depth = next((place for place, row in enumerate(rows) if not _is_header(row)), 1)
    # With no marked header, the first row is taken for one, unless two columns look like names and values.
    if (
        not depth
        and (len(grid[0]) > 2 or _names_columns(rows[0], grid))
        and not (rows[1].find("th") is not None and grid[0][0])
    ):
        depth = 1
    width = max(map(len, grid[:depth]), default=0)
    names = [[row[column] for row in grid[:depth] if column < len(row)] for column in range(width)]
    return Table([" ".join(dict.fromkeys(each)) for each in names], grid[depth:])


def _names_columns(first: HtmlElement, grid: list[list[str]]) -> bool:
    """The first row is a header if it is bold, or has no figures where the rows below do."""
    has_figures = [any(character.isdigit() for cell in row for character in cell) for row in grid]
    is_bold = all(cell.xpath(".//b | .//strong") for cell in first)
    return is_bold or (not has_figures[0] and 2 * sum(has_figures) >= len(grid))


def _is_header(row: HtmlElement) -> bool:
    return row.getparent().tag == "thead" or all(
        cell.tag == "th" or not cell.text_content().strip() for cell in row
    )


def _grid(rows: list[HtmlElement], text_of: Callable[[HtmlElement], str]) -> list[list[str]]:
    """A merged cell is repeated wherever it applies."""
    grid: list[dict[int, str]] = [{} for _row in rows]
    for number, row in enumerate(rows):
        column = 0
        cells = [cell for cell in row if cell.tag in ("td", "th")]
        for cell in cells:
            while column in grid[number]:
                column += 1
            columns = range(column, column + (_span(cell, "colspan") if len(cells) > 1 else 1))
            text = one_line(text_of(cell))
            for covered in grid[number : number + _span(cell, "rowspan")]:
                covered.update(dict.fromkeys(columns, text))
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")[:4]
    return min(max(int(value), 1), _MAX_SPAN) if value.isdecimal() else 1
