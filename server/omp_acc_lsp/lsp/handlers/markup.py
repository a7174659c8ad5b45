"""Gives a client documentation in a format that it can show."""

from __future__ import annotations

from lsprotocol import types as lsp

from omp_acc_lsp.ide.rendering import plain_text, with_column_gaps, without_tables
from omp_acc_lsp.lsp.session import Session

# No capability says whether tables are rendered. VS Code names this parser, which renders them. Helix and Neovim name
# none: the first has no tables, and the second shows their source.
_PARSER_WITH_TABLES = "marked"


def markup(markdown: str, session: Session, capability: str) -> lsp.MarkupContent:
    """Converts Markdown to one of the formats that the client lists under `capability`."""
    if lsp.MarkupKind.Markdown not in (session.capability(capability) or ()):
        return lsp.MarkupContent(kind=lsp.MarkupKind.PlainText, value=plain_text(markdown))
    has_tables = session.capability("general.markdown.parser") == _PARSER_WITH_TABLES
    value = with_column_gaps(markdown) if has_tables else without_tables(markdown)
    return lsp.MarkupContent(kind=lsp.MarkupKind.Markdown, value=value)


def documentation(markdown: str, session: Session, capability: str) -> lsp.MarkupContent | str | None:
    """Plain text is sent as a string, which clients of every version of the protocol take."""
    if not markdown:
        return None
    content = markup(markdown, session, capability)
    return content if content.kind == lsp.MarkupKind.Markdown else content.value
