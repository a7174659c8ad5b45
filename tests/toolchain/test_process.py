"""Limits, crashes and cancellation, with tools that misbehave on purpose."""

import asyncio
import json
import os
from pathlib import Path

import pytest

from omp_acc_lsp.toolchain.discovery import Tool
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.messages import failure
from omp_acc_lsp.toolchain.process import Limits, run, scratch_folder
from support.fake_tools import HANG, fake_tool, hanging, until


@pytest.fixture
def tool(tmp_path):
    return lambda body: Tool("mlir-opt", fake_tool(tmp_path, "mlir-opt", body))


async def test_a_tool_gets_its_arguments_as_they_are_and_a_folder_that_goes(tool, monkeypatch):
    monkeypatch.setenv("FILECHECK_OPTS", "-v")
    body = "import json; Path('left').touch(); print(json.dumps([sys.argv[1:], sys.stdin.read(), os.getcwd(), dict(os.environ)]))"
    arguments, given, folder, variables = json.loads((await run(tool(body), ["a b", "$HOME", "*"])).output)
    assert (arguments, given) == (["a b", "$HOME", "*"], "")
    assert not Path(folder).exists()
    assert variables["LLVM_DISABLE_CRASH_REPORT"] == variables["LLVM_DISABLE_SYMBOLIZATION"] == "1"
    assert not variables["FILECHECK_OPTS"]
    assert {Path(variables[name]).name for name in ("TMPDIR", "TMP", "TEMP")} == {Path(folder).name}


def test_a_folder_goes_even_where_a_read_only_file_cannot_be_deleted(monkeypatch):
    def unlink_as_on_windows(path, *, dir_fd=None, unlink=os.unlink):
        if not os.stat(path, dir_fd=dir_fd).st_mode & 0o200:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", unlink_as_on_windows)
    with scratch_folder() as folder:
        (folder / "preview.diff").touch(0o444)
    assert not folder.exists()


async def test_much_input_blocks_neither_a_tool_that_answers_nor_one_that_does_not_read(tool):
    given = b"x" * 2**22
    assert (await run(tool("while data := os.read(0, 4096): os.write(1, data)"), [], given)).output == given
    assert (await run(tool("sys.exit(3)"), [], given)).status == 3


async def test_the_time_limit(tool):
    with pytest.raises(ToolError, match=r"^mlir-opt was stopped after 0\.2 s$"):
        await run(tool("time.sleep(300)"), [], b"x" * 2**20, limits=Limits(seconds=0.2))


@pytest.mark.parametrize("stream", [1, 2])
async def test_the_output_limit(tool, stream):
    with pytest.raises(ToolError, match=r"^mlir-opt was stopped after 1 MB of output$"):
        await run(tool(f"while True: os.write({stream}, b'x' * 65536)"), [], limits=Limits(output_bytes=2**20))


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="only Linux limits another process's files")
async def test_the_output_limit_holds_for_a_file(tool):
    body = "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); input(); Path('a').write_bytes(bytes(2**21))"
    with pytest.raises(ToolError, match="1 MB of output"):
        await run(tool(body), [], b"\n", limits=Limits(output_bytes=2**20))


async def test_cancellation_ends_the_whole_group(tool):
    slow = tool(HANG)
    task = asyncio.create_task(run(slow, []))
    is_gone = await hanging(slow.path)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await until(is_gone)


async def test_a_child_that_is_left_behind_is_ended_and_not_waited_for(tool):
    careless = tool(HANG.replace("time.sleep(300)", "time.sleep(0 if child else 300)"))
    assert (await run(careless, [])).status == 0
    await until(await hanging(careless.path))


@pytest.mark.parametrize(
    ("errors", "ending", "message"),
    [
        ("", "os.kill(os.getpid(), 11)", "crashed (SIGSEGV)"),
        ("LLVM ERROR: out of luck\n", "os.abort()", "crashed (SIGABRT): LLVM ERROR: out of luck"),
        ("x: a.cpp:1: f(): Assertion `a' failed.\n", "os.abort()", "crashed (SIGABRT): Assertion `a' failed"),
        ("<stdin>:2:1: warning: w\n<stdin>:3:1: error: e\n", "sys.exit(1)", "failed at line 13: e"),
        ('loc("<stdin>":3:1): error: e\n', "sys.exit(1)", "failed at line 13: e"),
        ("within split at <stdin>:5 offset :3:1: error: e\n", "sys.exit(1)", "failed at line 17: e"),
        ("a.f90:3:1: error: e\x1b[2J\n", "sys.exit(1)", r"failed: e\x1b[2J"),
        ("", "sys.exit(4)", "failed: exit status 4"),
    ],
)
async def test_a_failure_is_one_short_line(tool, errors, ending, message):
    failing = tool(f"os.write(2, {errors.encode()!r}); {ending}")
    assert str(failure(failing, await run(failing, []), 10)) == f"mlir-opt {message}"


async def test_a_tool_that_cannot_start(tmp_path):
    (tmp_path / "tco").write_text("echo this would need a shell")
    (tmp_path / "tco").chmod(0o755)
    with pytest.raises(ToolError, match="tco could not be started: Exec format error"):
        await run(Tool("tco", tmp_path / "tco"), [])
