"""Results for other readers: a page that works offline, and Markdown."""

lazy from shiftpoint.report.markdown import to_markdown
lazy from shiftpoint.report.page import to_html

__all__ = ["to_html", "to_markdown"]
