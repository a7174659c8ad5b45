"""Takes the FIR of a text through the user's tco, for `lower`."""

from __future__ import annotations

from omp_acc_lsp.lit.script import chunks_of
from omp_acc_lsp.preview.chain import module_span
from omp_acc_lsp.preview.merging import under_header
from omp_acc_lsp.text.lines import line_break_of
from omp_acc_lsp.toolchain.discovery import Toolchain, is_fir
from omp_acc_lsp.toolchain.transforms import to_llvm_dialect


async def in_llvm_dialect(text: str, toolchain: Toolchain) -> str:
    """Converts each chunk that has FIR, and leaves the others as they are. Raises `ToolError`."""
    result = text
    for number in reversed(range(len(list(chunks_of(text))))):
        start, end = module_span(text, number)
        if is_fir(written := text[start:end]):
            converted = await to_llvm_dialect(toolchain, f"{written}\n", first_line=text.count("\n", 0, start))
            result = result[:start] + under_header(written, converted.after, line_break_of(text)) + result[end:]
    return result
