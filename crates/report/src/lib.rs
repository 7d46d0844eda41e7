//! A deliverable as terminal text, Markdown, HTML or a workbook.
