"""Sets up a command's standard streams, and reports a failure to write to them."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from omp_acc_lsp.cli.exit_codes import BAD_USAGE

_WRITE_ERRORS = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


@contextmanager
def standard_streams() -> Iterator[None]:
    """Raises `SystemExit` if the output cannot be written, which may show only when it is flushed at the end."""
    if sys.stderr is None:  # `print` would take this to mean standard output
        sys.stderr = io.StringIO()
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, "standard output is closed")
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # On Windows a pipe or a file would get the locale's code page.
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in _WRITE_ERRORS or error.filename:
            raise
        if error.errno != errno.EPIPE:  # a reader such as `head` has left on purpose
            with suppress(OSError):
                print(f"omp-acc-lsp: cannot write the output: {error.strerror}", file=sys.stderr, flush=True)
        for descriptor in (1, 2):  # otherwise Python flushes again at exit, and prints an error
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        raise SystemExit(BAD_USAGE) from None
