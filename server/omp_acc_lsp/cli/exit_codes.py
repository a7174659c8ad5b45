"""The exit codes that all commands share."""

SUCCESS = 0
FOUND_ERRORS = 1
BAD_USAGE = 2  # or a file that cannot be read
