"""Draws a ReportDocument: within a page, as one HTML file, or as a Word file."""

from analytics.workspace.my_report.document import ReportDocument
from components.report.my_report.web import body_html, html_file

__all__ = ["body_html", "docx_file", "html_file"]


def docx_file(document: ReportDocument, author: str = "") -> bytes:
    # python-docx is slow to import, and the server's start should not wait for it.
    from components.report.my_report.word import word_file

    return word_file(document, author)
