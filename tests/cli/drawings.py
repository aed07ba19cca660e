"""Reads the SVG and HTML that the program draws. Both are well-formed XML."""

from xml.etree import ElementTree

CELL = 26
AWKWARD_WORDS = [
    "<script>alert(1)</script>",
    "R&D",
    "&amp;",
    "\"'>",
    "]]>",
    "%s%n",
    "שלום",
    "مرحبا",
    "漢字",
    "W" * 5000,
]
PLAIN_TAGS = {"svg", "style", "g", "rect", "path", "text", "title"}


def parse(path):
    """The root element, without name spaces."""
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def heat_maps(root):
    """The column labels, row labels and rows of weights of each map."""
    maps = []
    for group in root.iterfind(".//g[@class='map']"):
        columns, rows = ([text.text for text in group.iterfind(f"text[@class='{kind}']")] for kind in ("column", "row"))
        weights = [[0.0] * len(columns) for _ in rows]
        for cell in group.iterfind("g/rect"):
            weights[int(cell.get("y")) // CELL][int(cell.get("x")) // CELL] = float(cell.get("opacity"))
        maps.append((columns, rows, weights))
    return maps
