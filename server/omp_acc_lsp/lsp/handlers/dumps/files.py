"""The commands that write a dump for the editor to open: by compiling a file, or by condensing a large dump."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from omp_acc_lsp.dumps.detection import is_dump
from omp_acc_lsp.dumps.sections import SectionTooLongError, streamed
from omp_acc_lsp.dumps.streams import blocks_of
from omp_acc_lsp.ide.dumps.passes import sections_with_relevance
from omp_acc_lsp.lsp.handlers.command_arguments import optional
from omp_acc_lsp.lsp.handlers.previews.jobs import Jobs
from omp_acc_lsp.lsp.handlers.shown_files import ShownFiles
from omp_acc_lsp.lsp.handlers.tools.settings import toolchain_folder, toolchain_for
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.lsp.uris import name_of, path_of
from omp_acc_lsp.preview.background import in_background, stop_if_cancelled
from omp_acc_lsp.text.phrases import printable
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.dumping import compile_with_dumps
from omp_acc_lsp.toolchain.errors import ToolError

COMPILE = f"{NAME}.compileWithDumps"
CONDENSE = f"{NAME}.condenseDump"

MAX_CONDENSED_CHARACTERS = 48 * 2**20  # VS Code gives extensions no file over 50 MB
_TOO_LONG = (
    "Even without its unchanged sections the dump is too large for the editor. "
    "`omp-acc-lsp history` and `omp-acc-lsp extract` read a dump of any size."
)


def _file_and_fields(arguments: Sequence[Any]) -> tuple[str, Mapping[str, Any]]:
    match arguments:
        case [{"file": str(uri)} as fields]:
            return uri, fields
    raise JsonRpcInvalidParams("expected one argument: an object with the URI of a `file`")


def _condensed(path: Path) -> str | None:
    """Returns the sections of a dump that tell something, or None if they are too long."""
    kept, length = [], 0
    with path.open("rb") as file:
        for section, is_relevant in sections_with_relevance(streamed([("", blocks_of(file))])):
            stop_if_cancelled()
            if is_relevant:
                kept.append(section.text)
                length += len(kept[-1])
            if length > MAX_CONDENSED_CHARACTERS:
                return None
    return "".join(kept)


def register(session: Session) -> None:
    jobs, files = Jobs(session), ShownFiles(session)

    def warn(field: str, message: str) -> dict[str, str]:
        if not session.supports_extension("dumps"):
            session.show_message(lsp.MessageType.Warning, printable(message))
        return {field: printable(message)}

    async def show(name: str, text: str) -> dict[str, str]:
        file = files.write(name, text)
        if not (session.supports_extension("dumps") or await files.show(file)):
            session.show_message(lsp.MessageType.Info, f"The dump is in {file}")
        return {"uri": file.as_uri()}

    @session.command(COMPILE)
    async def compile_(*arguments: Any) -> dict[str, str]:
        uri, fields = _file_and_fields(arguments)
        document, text = session.documents.get(uri), optional(fields, "text", str)
        if text is None and document is None:
            raise JsonRpcInvalidParams("a file that is not open needs its `text`")
        text = document.buffer.text if document and text is None else text or ""
        if document and document.is_dump:
            return warn("refusal", "This file is a dump. Extract a function from it, and compile that.")
        # The release of a large document would have to wait for its worker.
        is_at_hand = document is not None and not document.is_large
        toolchain = (
            toolchain_for(session, document) if document and is_at_hand else Toolchain(toolchain_folder(session))
        )
        path, options = path_of(uri) or Path(name_of(uri)), optional(fields, "options", str) or ""
        async with jobs.job("Compiling", (COMPILE, uri)):
            try:
                dump = await compile_with_dumps(toolchain, path, text, options)
            except ToolError as error:
                return warn("refusal", f"There is no dump: {error}")
        return await show(f"{path.stem[:100]}.dump.mlir", dump.text) | (
            warn("warning", dump.warning) if dump.warning else {}
        )

    @session.command(CONDENSE)
    async def condense(*arguments: Any) -> dict[str, str]:
        path = path_of(_file_and_fields(arguments)[0])
        if path is None or not path.is_file():
            return warn("refusal", "The dump is not a file on the server's machine.")
        async with jobs.job("Condensing", (CONDENSE, path)):
            try:
                text = await in_background(_condensed, path)
            except (OSError, SectionTooLongError) as error:
                return warn("refusal", f"{path.name} could not be read: {error}")
        if text is not None and not is_dump(text):
            return warn("refusal", f"{path.name} is not a pass dump.")
        return warn("refusal", _TOO_LONG) if text is None else await show(f"{path.stem[:100]}.changes.mlir", text)
