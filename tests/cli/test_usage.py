from importlib.metadata import version

import pytest


def test_version(run):
    assert run("--version") == (0, f"omp-acc-lsp {version('omp-acc-lsp')}\n", "")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["check"], "omp-acc-lsp check: error: the following arguments are required: PATH"),
        (["lower", "a.mlir"], "omp-acc-lsp: error: lower needs a FILE and a --pass, or --list"),
    ],
)
def test_bad_usage(run, arguments, reason):
    status, output, stderr = run(*arguments)
    assert (status, output, stderr.splitlines()[-1]) == (2, "", reason)
