"""A report as a Word file. Everything has a named style, so that it can be restyled at once."""

import datetime
import io
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.items import (
    PictureSnapshot,
    ReportHeading,
    ReportParagraph,
    Snapshot,
    SnapshotCell,
    TableSnapshot,
    printable,
)
from components.report.my_report.captions import numbered, origin_lines
from components.report.my_report.paging import (
    TYPE_SIZES,
    TablePart,
    picture_parts,
    shade_of,
    table_parts,
)

INK, ACCENT, MUTED = "1B2622", "146C54", "59655F"
STYLES = {  # size, colour, and the space before and after, in points
    "Normal": (10.5, INK, 0, 8),
    "Title": (24, INK, 0, 8),
    "Subtitle": (12, MUTED, 0, 10),
    "Heading 1": (15, ACCENT, 16, 4),
    "Caption": (10, INK, 10, 4),
    "Picture": (11, INK, 0, 2),
    "Code": (8, INK, 0, 4),
    "Small Print": (8, MUTED, 3, 0),
    "Footer": (9, MUTED, 0, 0),
    **{f"Cell {size}": (size, INK, 1.5, 1.5) for size in TYPE_SIZES},
}
TABLE_STYLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="Figures">
  <w:name w:val="Figures"/>
  <w:tblPr>
    <w:tblBorders>
      <w:top w:val="single" w:sz="8" w:color="{MUTED}"/>
      <w:bottom w:val="single" w:sz="8" w:color="{MUTED}"/>
      <w:insideH w:val="single" w:sz="4" w:color="D5DBD8"/>
    </w:tblBorders>
    <w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
</w:style>"""
HEAD_SHADE = "F0F4F2"
UNBROKEN_ROWS = 25  # a table of no more is kept on one page
TWIPS = 20  # in a point


def word_file(document: ReportDocument, author: str) -> bytes:
    file, author = _blank_file(), printable(author)
    about = file.core_properties
    about.title, about.author, about.last_modified_by = document.title, author[:255], author[:255]
    about.comments, about.created = "Made with Chalkfit", datetime.datetime.now(datetime.UTC)
    about.modified = about.created
    file.add_paragraph(document.title, "Title")
    if author:
        file.add_paragraph(author, "Subtitle")
    for item, label, number in numbered(document):
        if isinstance(item, ReportHeading):
            file.add_heading(item.text)
        elif isinstance(item, ReportParagraph):
            for line in filter(str.strip, item.text.splitlines()):
                file.add_paragraph(line)
        else:
            _add_snapshot(file, item, label, number)
    file.save(content := io.BytesIO())
    return content.getvalue()


def _blank_file() -> Document:
    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    styles: Any = file.styles
    for name, (size, colour, before, after) in STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        font, spacing = styles[name].font, styles[name].paragraph_format
        font.size, font.color.rgb, font.italic = Pt(size), RGBColor.from_string(colour), False
        font.name = "Courier New" if name == "Code" else "Arial"
        for theme in ("w:asciiTheme", "w:hAnsiTheme"):  # which would overrule that name
            font.element.rPr.rFonts.attrib.pop(qn(theme), None)
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.1 if name == "Normal" else 1
    for name in ("Caption", "Picture"):
        styles[name].paragraph_format.keep_with_next = True
    for rule in styles["Title"].element.iter(qn("w:bottom")):
        rule.attrib.pop(qn("w:themeColor"), None)
        rule.set(qn("w:color"), ACCENT)
    styles.element.append(parse_xml(TABLE_STYLE))
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add_field(footer, "PAGE", 1)
    return file


def _add_snapshot(file: Document, item: Snapshot, label: str, number: int) -> None:
    if label:
        caption = _add_paragraph(file, f"{label} ", "Caption")
        _add_field(caption, f"SEQ {label}", number)  # so that Word can renumber and list them
        caption.add_run(f". {item.title}")
    elif item.title:
        _add_paragraph(file, item.title, "Caption")
    if isinstance(item, PictureSnapshot):
        for png, width in picture_parts(item):
            last = _add_paragraph(file, "", "Picture")
            last.paragraph_format.keep_with_next = False
            shape = last.add_run().add_picture(io.BytesIO(png), Pt(max(width, 1)))
            shape._inline.docPr.set("descr", item.alt or item.title)
        last.paragraph_format.keep_with_next = None
    elif isinstance(item, TableSnapshot):
        for place, part in enumerate(table_parts(item)):
            if place:
                _add_paragraph(file, f"{label} {number}, continued", "Caption")
            file.element.body.sectPr.addprevious(parse_xml(_table_xml(item, part)))
    else:
        text = _add_paragraph(file, item.text, "Code" if item.code else "Normal")
        text.paragraph_format.keep_with_next = not item.code  # which may be pages long
    *lines, final = [*filter(None, [item.note]), *origin_lines(item.origins)] or [""]
    for line in lines:
        _add_paragraph(file, line, "Small Print").paragraph_format.keep_with_next = True
    _add_paragraph(file, final, "Small Print").paragraph_format.space_after = Pt(10)


def _add_paragraph(file: Document, text: str, style: str) -> Paragraph:
    """By the style's id. Looking it up by name would take most of a long report's time."""
    paragraph = file.add_paragraph(text)
    paragraph._p.style = style.replace(" ", "")
    return paragraph


def _add_field(paragraph: Paragraph, instruction: str, value: int) -> None:
    field = f'<w:fldSimple {nsdecls("w")} w:instr="{instruction}"><w:r><w:t>{value}</w:t></w:r>'
    paragraph._p.append(parse_xml(f"{field}</w:fldSimple>"))


def _table_xml(table: TableSnapshot, part: TablePart) -> str:
    """Written as XML, since python-docx cannot repeat a head on each page, or shade a cell."""
    rows = []
    for place, row in enumerate(part.rows):
        is_head = place < table.head_rows
        is_kept = is_head or len(part.rows) <= UNBROKEN_ROWS or place == len(part.rows) - 1
        style = f'<w:pStyle w:val="Cell{part.type_size}"/>{"<w:keepNext/>" * is_kept}'
        cells = "".join(_cell_xml(cell, span, style, is_head) for cell, span in row)
        rows.append(
            f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * is_head}</w:trPr>{cells}</w:tr>"
        )
    widths = [round(TWIPS * width) for width in part.widths]
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblStyle w:val="Figures"/>'
        f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblLayout w:type="fixed"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _cell_xml(cell: SnapshotCell, span: int, style: str, is_head: bool) -> str:
    fill = HEAD_SHADE if is_head else shade_of(cell) if cell.shade else ""
    properties = [
        f'<w:gridSpan w:val="{span}"/>' * (span > 1),
        f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>' * bool(fill),
        '<w:vAlign w:val="bottom"/>' * is_head,
    ]
    side = "left" if cell.left else "center" if span > 1 else "right"
    bold = "<w:rPr><w:b/></w:rPr>" * (is_head or cell.bold)
    return (
        f'<w:tc><w:tcPr>{"".join(properties)}</w:tcPr><w:p><w:pPr>{style}<w:jc w:val="{side}"/>'
        f"</w:pPr><w:r>{bold}<w:t>{escape(cell.text)}</w:t></w:r></w:p></w:tc>"
    )
