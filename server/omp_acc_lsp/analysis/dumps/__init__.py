"""Checks pass dumps. Each distinct state of a top-level op gets one ordinary `Analysis`, and repeats get none."""
