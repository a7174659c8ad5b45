"""Small programs with the names of LLVM's tools, for what the real ones do not do on request."""

import asyncio
import os
import sys
from pathlib import Path

from support.tools import llvm_tool

HELP = "    Passes:\n      --cse    -   Eliminate\n"
# It says where it and a child of its own are, and then waits for far longer than any test.
HANG = """
child = os.fork()
if child:
    Path(NOTES + ".new").write_text(f"{os.getpid()} {child} {os.getcwd()}")
    os.rename(NOTES + ".new", NOTES)
time.sleep(300)
"""


def fake_tool(folder, name, body=""):
    """`body` is Python, and may write to the file `NOTES`, which `notes_of` names."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / name
    path.write_text(
        f"#!{sys.executable} -IS\nimport os, sys, time\nfrom pathlib import Path\nNOTES = {str(notes_of(path))!r}\n"
        f"if sys.argv[1:] == ['--help']:\n    print({HELP!r})\n    sys.exit()\n{body}\n"
    )
    path.chmod(0o755)
    return path


def notes_of(path):
    return path.with_name(f"{path.name}.notes")


def real_folder(release=22):
    for name in ("mlir-translate", "fir-opt", "tco", "FileCheck") if release == 22 else ():
        llvm_tool(name, release)
    return llvm_tool("mlir-opt", release).parent


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def hanging(path):
    """Waits for a tool with `HANG` to start. Returns what tells whether all of it is gone."""
    await until(notes_of(path).exists)
    *processes, folder = notes_of(path).read_text().split(" ", 2)
    return lambda: not Path(folder).exists() and not any(map(_is_alive, processes))


def _is_alive(process):
    try:
        os.kill(int(process), 0)
        # An orphan stays a zombie in a container that has no init.
        return not Path("/proc/self").exists() or ") Z" not in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return False
