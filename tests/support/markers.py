"""A pytest plugin for the markers `slow`, `also_with_llvm` and `only_with_llvm`."""

import pytest

from support import tools


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow, as CI does")


def pytest_configure(config):
    for line in (
        "slow: runs only with --slow",
        "also_with_llvm: runs twice, first without LLVM and then with the assertions about LLVM",
        "only_with_llvm: exempts a test whose input LLVM makes from its module's also_with_llvm",
    ):
        config.addinivalue_line("markers", line)


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker
    if marker("also_with_llvm") and not marker("only_with_llvm"):
        metafunc.parametrize("llvm_mode", ["without_llvm", "with_llvm"], indirect=True)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow: pass --slow to run it"))


@pytest.fixture(autouse=True)
def llvm_mode(request, monkeypatch):
    match getattr(request, "param", None):
        case "without_llvm":
            monkeypatch.setattr(tools, "_is_llvm_enabled", False)
        case "with_llvm":
            tools.llvm_tool("mlir-opt")  # Skips at once, since the first run has checked all that needs no LLVM.
