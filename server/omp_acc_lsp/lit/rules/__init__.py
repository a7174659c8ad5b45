"""The rules about a test's `RUN` lines and FileCheck directives. They are loaded only for a test.

A fix for a warning is never safe, since it makes FileCheck check what it did not, and the test may then fail.
"""
