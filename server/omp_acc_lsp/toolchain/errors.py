"""The exception that every use of the toolchain raises when it fails."""

from __future__ import annotations


class ToolError(Exception):
    """A tool is missing, was not allowed to run, refused its input, crashed or passed a limit.

    Its text is one short line for the user.
    """


class OutputLimitError(ToolError):
    """The tool was stopped because it wrote too much."""
