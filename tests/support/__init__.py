"""Helpers that several folders of tests share."""

import pytest

pytest.register_assert_rewrite("support.client", "support.llvm", "support.marks", "support.pipes", "support.running")
