"""The exit codes that all commands share, and how a command reports that it cannot do its work."""

import sys

SUCCESS = 0
FOUND_ERRORS = 1
BAD_USAGE = 2  # or a file that cannot be read


def print_error(reason: object) -> None:
    print(f"omp-acc-lsp: {reason}", file=sys.stderr)
