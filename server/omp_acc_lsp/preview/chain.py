"""Takes a document through bundled passes and the user's tools, a step at a time."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lit.script import chunks_of, read_script
from omp_acc_lsp.lowering.catalog import Pass, all_passes
from omp_acc_lsp.lowering.passes.omp_to_runtime import NAME as TO_RUNTIME
from omp_acc_lsp.lowering.passes.omp_to_runtime import pass_for
from omp_acc_lsp.lowering.pipeline import Note, RefusedError, lowered
from omp_acc_lsp.preview.background import in_background, stop_if_cancelled
from omp_acc_lsp.preview.constructs import Construct, construct_on_line, counterpart
from omp_acc_lsp.preview.merging import merged, under_header
from omp_acc_lsp.preview.steps import ConstructLowering, Conversion, Pipeline, Request, Step
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.text.lines import line_break_of
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Edit, Span
from omp_acc_lsp.toolchain.discovery import Tool, Toolchain, is_fir, optimizer_name, translator_name
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.transforms import means_the_same, run_pipeline, to_llvm_dialect, translate

BUNDLED = "bundled"

_REPRINTED = "Your text could not be matched with the tool's, so the result has the tool's value names and layout"


class RefusalError(Exception):
    """Tells the user why there is no preview. `instead` names bundled passes that would work."""

    def __init__(self, reason: str, instead: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.instead = instead


def passes_in(chunks: Sequence[Chunk]) -> list[str]:
    """Returns the names of the bundled passes that would change something in the chunks."""
    units = [(unit, module) for chunk in chunks for module in chunk.modules for unit in module.units]
    ops = [(op, module) for unit, module in units for op in (*unit.roots, *unit.omp_acc_ops)]
    return [name for name, pass_ in all_passes().items() if any(pass_.affects(op, module) for op, module in ops)]


def module_span(text: str, chunk: int) -> Span:
    """Returns the span of a chunk without the whitespace around it."""
    start, source = list(chunks_of(text))[chunk]
    end = start + len(source.rstrip())
    return Span(min(start + len(source) - len(source.lstrip()), end), end)


def missing_tool_message(name: str) -> str:
    return (
        f"This needs `{name}`, which was not found. "
        "Put it on PATH, or name its folder in the setting `omp-acc-lsp.toolchain.path` or with `--toolchain`."
    )


class Chain:
    """The state of a preview between its steps. It works on a fork of the analysis, so that editing can go on."""

    def __init__(self, request: Request, analysis: Analysis, shown: Sequence[Diagnostic], toolchain: Toolchain) -> None:
        self._analysis = analysis.fork()
        self._analysis.on_progress = stop_if_cancelled
        self._toolchain = toolchain
        self._line = request.line or 0
        self._last_step = request.steps[-1]
        self._shown = shown
        self.snapshot = self._analysis.fork().snapshot  # of the document, before any step
        self.at = None if request.line is None else self._analysis.buffer.line_span(request.line).start
        self._chunk = None if self.at is None else self.snapshot.chunks.index(self.snapshot.chunk_at(self.at))

        self.text = self.snapshot.text  # after the steps so far
        self.baseline = self.text  # the left side of the diff: the document, unless a step replaces it all
        self.is_reprinted = False  # a tool's output has replaced the whole module
        self.construct: Construct | None = None  # the one that was lowered alone
        self.backends: list[str] = []
        self.notes: list[Note] = []
        self.remarks: list[str] = []

    @property
    def uses_tools(self) -> bool:
        return any(backend != BUNDLED for backend in self.backends)

    async def take(self, step: Step) -> None:
        """Applies one step to `text`. Raises `RefusalError`."""
        if self._converts_before(step):
            await self.take(Conversion())
            self.remarks.append(f"The FIR was first converted to the llvm dialect by {self.backends[-1]}")
        if isinstance(step, Pass):
            await in_background(self._lower, step)
            self.backends.append(BUNDLED)
        elif isinstance(step, ConstructLowering):
            await in_background(self._lower_construct)
            self.backends.append(BUNDLED)
        else:
            self._check_for_tool(step)
            try:
                self.backends.append(str(await self._run_tool(step)))
            except ToolError as error:
                where = "" if self._is_untouched else " (its input was the result of the passes before it)"
                raise RefusalError(f"{error}{where}") from None

    def _converts_before(self, step: Step) -> bool:
        """A tool that is merely on PATH runs only as a step of its own, but one in the user's folder was asked for."""
        needs_llvm_dialect = isinstance(step, ConstructLowering) or step is all_passes()[TO_RUNTIME]
        is_one_module = self._chunk is not None or len(self.snapshot.chunks) == 1
        return needs_llvm_dialect and is_one_module and self._toolchain.folder is not None and is_fir(self._written)

    @property
    def _is_untouched(self) -> bool:
        return self.text == self.snapshot.text

    def _lower(self, pass_: Pass) -> None:
        at = None if self._chunk is None else self._analysis.snapshot.chunks[self._chunk].start
        try:
            result = lowered(self._analysis, [pass_], at=at)
        except RefusedError as refusal:
            raise self._refusal(str(refusal), refusal.diagnostics[0]) from None
        self.notes += (note._replace(is_in_original=self._is_untouched) for note in result.notes)
        self.text = result.text

    def _lower_construct(self) -> None:
        construct = construct_on_line(self.snapshot, self.at or 0)
        if construct is None:
            raise RefusalError(f"There is no OpenMP construct on line {self._line + 1}.")
        line = self.snapshot.text.count("\n", 0, self.snapshot.span_of(construct.place).start)
        self.construct = Construct(construct.name, line)
        current = self._analysis.snapshot
        found = counterpart(construct, self.snapshot, current)
        self.remarks += [found.remark] if found.remark else []
        self._lower(pass_for([current.span_of(found.op.place).start]) if found.op else all_passes()[TO_RUNTIME])

    def _refusal(self, reason: str, error: Diagnostic) -> RefusalError:
        line = self._analysis.buffer.line_of(error.span.start) + 1
        where = "" if self._is_untouched else " of its input"
        return RefusalError(f"{reason}. Line {line}{where}: {error.message}")

    def _check_for_tool(self, step: Step) -> None:
        if self._chunk is None and len(self.snapshot.chunks) > 1:
            raise RefusalError("A tool takes one chunk of a lit file, and no `line` says which.")
        if not self._is_untouched:
            return
        # An error that the user has silenced is left to the tool, which may be of a release that accepts it.
        shown = {diagnostic.span for diagnostic in self._shown if diagnostic.severity is Severity.ERROR}
        chunk = self.snapshot.chunks[self._chunk or 0]
        for diagnostic in self._analysis.diagnostics:
            is_error = diagnostic.severity is Severity.ERROR and diagnostic.span in shown
            if is_error and self.snapshot.chunk_at(diagnostic.span.start) is chunk:
                raise self._refusal(f"{step.name} needs a module without errors", diagnostic)

    @property
    def _written(self) -> str:
        return self.text[slice(*module_span(self.text, self._chunk or 0))]

    def _replace_module(self, module: str) -> None:
        self._analysis.edit(Edit(module_span(self.text, self._chunk or 0), module))
        self.text = self._analysis.buffer.text

    def _reprint_module(self, printed: str) -> None:
        self._replace_module(under_header(self._written, printed, line_break_of(self.snapshot.text)))
        self.is_reprinted = True

    def read(self, text: str, reusing: Snapshot | None = None) -> Snapshot:
        separators = read_script(text).separators
        return Snapshot(text, self.snapshot.registry, reusing, on_progress=stop_if_cancelled, separators=separators)

    async def _run_tool(self, step: Step) -> Tool:
        start, end = module_span(self.text, self._chunk or 0)
        module, line = f"{self.text[start:end]}\n", self.text.count("\n", 0, start)
        if isinstance(step, Pipeline):
            return await self._optimize(step, module, line)
        if isinstance(step, Conversion):
            return await self._convert(step, module, line)
        if self._toolchain.translator_for(module) is None:
            raise RefusalError(missing_tool_message(translator_name(module)))
        self.baseline, self.text, tool = await translate(self._toolchain, module, first_line=line)
        return tool

    async def _optimize(self, pipeline: Pipeline, module: str, line: int) -> Tool:
        if self._toolchain.optimizer_for(module) is None:
            raise RefusalError(missing_tool_message(optimizer_name(module)))
        printed, after, tool = await run_pipeline(self._toolchain, module, pipeline.text, first_line=line)
        if after != printed:
            candidate = await in_background(
                merged, self._written, printed, after, self.read, line_break_of(self.snapshot.text)
            )
            if await means_the_same(tool, candidate, after):
                self._replace_module(candidate)
            else:
                self._reprint_module(after)
                self.remarks.append(_REPRINTED)
        return tool

    async def _convert(self, step: Conversion, module: str, line: int) -> Tool:
        if not is_fir(module):
            raise RefusalError("The module has no FIR to convert.")
        if self._toolchain.translator_for(module) is None:
            raise await in_background(self._missing_tco_error)
        _, after, tool = await to_llvm_dialect(self._toolchain, module, first_line=line)
        self._reprint_module(after)
        if step is not self._last_step:  # it changes every line, which would hide what the next steps do
            self.baseline = self.text
        return tool

    def _missing_tco_error(self) -> RefusalError:
        instead = passes_in([self.snapshot.chunks[self._chunk or 0]])
        suggestion = f" These passes work on the FIR as it is: {', '.join(map(quoted, instead))}." if instead else ""
        return RefusalError(missing_tool_message("tco") + suggestion, instead)
