"""Completes symbols, blocks and aliases."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.omp.privatizers import is_firstprivate
from omp_acc_lsp.ide.completion.items import MAX_DETAIL_LENGTH, Completion, Kind, shortlist
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import text_of
from omp_acc_lsp.syntax.formats.cursor import joined
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import shortened


def symbols_of(site: Site, kind: symbols.SymbolKind | None) -> Iterator[Completion]:
    """Yields the symbols of this kind in the nearest symbol table, or all of them if `kind` is None."""
    inner = next((op for op in site.position.ancestors if op.has_trait("SymbolTable")), None)
    table = symbols.table_inside(inner) if inner else site.module.table
    fitting = (
        (f"@{name}", op)
        for name, op in table.symbols.items()
        if kind is None or (op.name in kind.declared_by and _may_use(site, op))
    )
    for name, op in shortlist(fitting, site.typed.replace('"', "")):
        token = symbol_token(name[1:])
        yield Completion(token, Kind.SYMBOL, detail=_summary(op), filter_text=token if '"' in site.typed else name)


def _may_use(site: Site, declaration: Op) -> bool:
    is_simd = (
        site.op is not None and site.op.name == "omp.simd" and site.registry.holds(Verifies.SIMD_CHECKS_PRIVATIZERS)
    )
    return not (is_simd and declaration.name == "omp.private" and is_firstprivate(declaration))


def _summary(declaration: Op) -> str:
    kind = symbols.KIND_DECLARED_BY.get(declaration.name)
    if declaration.dialect not in ("omp", "acc") or kind is None:
        return kind.noun if kind else shortened(declaration.name)
    noun, type_ = text_of(declaration, "data_sharing_type") or kind.noun, text_of(declaration, "type")
    return shortened(f"{noun} of {type_}", MAX_DETAIL_LENGTH) if type_ else noun


def blocks(site: Site) -> Iterator[Completion]:
    """Yields the blocks of the op's region, except the entry block, which no branch may name."""
    region = site.position.region
    labels = (block.label for block in region.blocks[1:] if block.label) if region else ()
    for name, label in shortlist(((label.tokens[0], label) for label in labels), site.typed):
        yield Completion(name, Kind.BLOCK, detail=shortened(joined(label.tokens[1:-1]), MAX_DETAIL_LENGTH))


def aliases(site: Site, sigil: str, start: str = "") -> Iterator[Completion]:
    """Yields the type or attribute aliases whose value begins with `start`."""
    defined = site.chunk.context.aliases.items()
    fitting = ((name, value) for name, value in defined if name[0] == sigil and value.startswith(start))
    for name, value in shortlist(fitting, site.typed):
        yield Completion(name, Kind.ALIAS, detail=shortened(value, MAX_DETAIL_LENGTH))


def locations(site: Site) -> Iterator[Completion]:
    defined = ((alias.name, alias.value) for segment in site.chunk.segments for alias in segment.locations)
    for name, value in shortlist(defined, site.typed):
        yield Completion(name, Kind.ALIAS, detail=shortened(value, MAX_DETAIL_LENGTH))
