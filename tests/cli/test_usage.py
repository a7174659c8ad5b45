import tomllib

import pytest

from support.tools import ROOT


def test_version(run):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert run("--version") == (0, f"omp-acc-lsp {version}\n", "")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["check"], "omp-acc-lsp check: error: the following arguments are required: PATH"),
        (["lower", "a.mlir"], "omp-acc-lsp: error: lower needs a FILE and a --pass, or --list"),
    ],
)
def test_bad_usage(run, arguments, reason):
    status, output, complaint = run(*arguments)
    assert (status, output, complaint.splitlines()[-1]) == (2, "", reason)
