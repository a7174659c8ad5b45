"""Navigation, the outline and hover."""

from lsprotocol import types as lsp

from support.client import URI, at, connected, on_line
from support.samples import MINE_HOVER, PRIVATE

COUNTER, COUNTER_USE = on_line(0, 29, 37), on_line(2, 23, 31)
MINE, MINE_USE = on_line(2, 38, 43), on_line(3, 21, 26)
OP_NAME, CLAUSE = on_line(2, 2, 14), on_line(2, 15, 22)
FUNCTION, REGION = lsp.Range(start=at(1, 0), end=at(7, 1)), lsp.Range(start=at(2, 2), end=at(5, 3))

RANGES = """\
```text
Clause and range  Block arguments  Operands
----------------  ---------------  --------
private 0         %mine            %n
```"""


def here(range_):
    return lsp.Location(uri=URI, range=range_)


async def test_definition_and_references():
    async with connected() as editor:
        editor.open(PRIVATE)
        assert await editor.definition(COUNTER_USE.start) == here(COUNTER)
        assert await editor.definition(MINE_USE.start) == here(MINE)
        assert await editor.definition(at(3, 0)) is None
        assert await editor.references(COUNTER.start, with_definition=False) == [here(COUNTER_USE)]
        assert await editor.references(MINE_USE.start, with_definition=True) == [here(MINE), here(MINE_USE)]


async def test_nested_outline():
    def tree(items):
        return [(i.name, i.detail, i.kind, i.range, i.selection_range, tree(i.children or [])) for i in items]

    async with connected({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}) as editor:
        editor.open(PRIVATE)
        parallel = ("omp.parallel", "private", lsp.SymbolKind.Namespace, REGION, OP_NAME, [])
        assert tree(await editor.outline()) == [
            ("@counter", "privatizer (private)", lsp.SymbolKind.Class, on_line(0, 0, 43), COUNTER, []),
            ("@f", "function", lsp.SymbolKind.Function, FUNCTION, on_line(1, 10, 12), [parallel]),
        ]


async def test_flat_outline():
    async with connected() as editor:
        editor.open(PRIVATE)
        assert [(item.name, item.container_name, item.location) for item in await editor.outline()] == [
            ("@counter", None, here(on_line(0, 0, 43))),
            ("@f", None, here(FUNCTION)),
            ("omp.parallel", "@f", here(REGION)),
        ]


async def test_hover():
    async with connected({"textDocument": {"hover": {"contentFormat": ["markdown"]}}}) as editor:

        async def paragraphs(word):
            found = await editor.hover(word.start)
            assert (found.range, found.contents.kind) == (word, lsp.MarkupKind.Markdown)
            return found.contents.value.split("\n\n")

        editor.open(PRIVATE)
        assert await paragraphs(MINE) == await paragraphs(MINE_USE) == MINE_HOVER.split("\n\n")

        title, _description, table = await paragraphs(CLAUSE)
        assert (title, table) == ("`private` of `omp.parallel`", RANGES)

        title, directive, _description, table = await paragraphs(OP_NAME)
        assert directive == "```fortran\n!$omp parallel private(%n)\n```"
        assert (title, table) == ("```mlir\nomp.parallel\n```", RANGES)

        title, facts, _description = await paragraphs(COUNTER_USE)
        assert title == "```mlir\nomp.private @counter\n```"
        assert facts == "- Kind: privatizer (private)\n- Type: `i32`\n- Regions: none\n- Uses: 1"

        assert await editor.hover(at(3, 0)) is None
