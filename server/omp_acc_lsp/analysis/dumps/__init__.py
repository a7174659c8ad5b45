"""Checks pass dumps. Each distinct state of a top-level op is analysed once, and repeats are not."""
