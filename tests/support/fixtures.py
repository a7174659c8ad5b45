"""The valid modules in `tests/fixtures`, which together use every op and clause."""

import re

from support.tools import ROOT


def fixture_files(release=22):
    return sorted((ROOT / f"tests/fixtures/llvm-{release}").glob("*.mlir"))


def chunks(text):
    return re.split(r"(?m)^// -----\s*?$", text)


def fixture_chunks(release=22):
    return [chunk for file in fixture_files(release) for chunk in chunks(file.read_text())]
