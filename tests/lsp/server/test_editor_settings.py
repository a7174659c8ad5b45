"""The editor's own settings, and what the server does for a client that asks for more than the protocol has."""

import asyncio

import pytest
from lsprotocol import types as lsp
from pytest_lsp import LanguageClient

from support import client
from support.client import PULLS, connected, on_line, replace
from support.tools import PRODUCT

NAME = "omp-acc-lsp"
STATUS = PULLS | {"experimental": {NAME: {"releaseStatus": True}}}
SINCE_21 = "%loop = omp.new_cli\n"


def push(editor, settings):
    editor.client.workspace_did_change_configuration(lsp.DidChangeConfigurationParams(settings=settings))


def statuses(editor):
    """Returns a function that waits for the next one."""
    queue = asyncio.Queue()
    editor.client.feature(f"{NAME}/release")(lambda status: queue.put_nowait(status))

    async def next_status():
        status = await queue.get()
        assert status.uri == client.URI
        return status.release, status.standsInFor, status.source

    return next_status


@pytest.fixture
def initialization_options(monkeypatch):
    options, initialize = {}, LanguageClient.initialize_session

    def with_options(self, params):
        params.initialization_options = options
        return initialize(self, params)

    monkeypatch.setattr(LanguageClient, "initialize_session", with_options)
    return options


async def test_the_editor_beats_the_file_unless_it_says_auto(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "URI", (tmp_path / "a.mlir").as_uri())
    (tmp_path / ".omp-acc-lsp.toml").write_text("llvm = 21")
    async with connected(STATUS) as editor:
        status = statuses(editor)
        editor.open(SINCE_21)
        assert await status() == (21, None, "file")
        for choice, expected in [
            (21, (21, None, "editor")),
            ("main", (23, "an LLVM after 23", "editor")),
            ("auto", (21, None, "file")),
        ]:
            push(editor, {NAME: {"llvm": choice}})
            assert await status() == expected


async def test_the_flag_beats_the_editor(initialization_options):
    initialization_options["llvm"] = "22"
    async with connected(STATUS, command=[*PRODUCT, "--llvm", "20"]) as editor:
        status = statuses(editor)
        editor.open(SINCE_21)
        assert await status() == (20, None, "flag")


async def test_a_detected_release_is_told_when_it_changes():
    async with connected(STATUS) as editor:
        status = statuses(editor)
        editor.open("\n")
        assert await status() == (22, None, "default")
        editor.change(replace(on_line(0, 0, 0), "\n"))
        await editor.pulled()
        editor.change(replace(on_line(0, 0, 0), "omp.interop.init\n"))
        assert await status() == (23, "an LLVM after 23", "syntax")
        editor.change(replace(on_line(0, 0, 16), 'module attributes {llvm.ident = "flang version 21.1.0"} {}'))
        assert await status() == (21, None, "producer")


@pytest.mark.parametrize("options", [{"llvm": 20}, {NAME: {"llvm": 20}}])
async def test_initialization_options_hold_until_a_setting_replaces_them(initialization_options, options):
    initialization_options.update(options)
    async with connected(PULLS | {"workspace": {"configuration": True}}) as editor:
        editor.open(SINCE_21)
        assert len(await editor.pulled()) == 1
        push(editor, {NAME: {"llvm": 22}})
        assert await editor.pulled() == []
        push(editor, {NAME: {}})
        assert len(await editor.pulled()) == 1


async def test_settings_are_pulled_and_the_client_is_asked_to_refresh_what_it_can():
    able = {kind: {"refreshSupport": True} for kind in ("diagnostics", "inlayHint", "semanticTokens")}
    async with connected(PULLS | {"workspace": able | {"configuration": True}}) as editor:
        asked = asyncio.Queue()
        for kind in ("inlayHint", "codeLens", "semanticTokens"):
            editor.client.feature(f"workspace/{kind}/refresh")(lambda _, kind=kind: asked.put_nowait(kind))
        editor.open(SINCE_21)
        assert await editor.pulled() == []
        for section, errors, refreshes in [({"llvm": "20"}, 1, 1), ({"llvm": "20", "codeLens": {"uses": False}}, 1, 1)]:
            editor.client.set_configuration(section, section=NAME)
            push(editor, None)
            assert [await asked.get(), await asked.get()] == ["inlayHint", "semanticTokens"]
            assert (len(await editor.pulled()), editor.client.diagnostic_refresh_count) == (errors, refreshes)


async def test_settings_of_any_shape_do_no_harm():
    async with connected(PULLS | {"experimental": [1]}) as editor:
        editor.open(SINCE_21)
        for settings in (None, 3, [], {NAME: 3}, {NAME: {"inlayHints": 1}}, {NAME: {"llvm": 19}}):
            push(editor, settings)
            assert await editor.pulled() == []
        [told] = editor.client.messages
        assert told.message.startswith("`omp-acc-lsp.llvm` must be `auto`, `20`, ")
