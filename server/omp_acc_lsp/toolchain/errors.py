"""The one way in which a use of the toolchain fails."""

from __future__ import annotations


class ToolError(Exception):
    """A tool is missing, was not allowed to run, refused its input, crashed or passed a limit.

    Its text is one short line for the user.
    """
