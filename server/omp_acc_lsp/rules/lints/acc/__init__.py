"""Warnings about the acc dialect."""
