"""The server follows the ODS files of the user's tree while it runs."""

from support import trees
from support.pipes import PUBLISH, asking, hovering, initialized, opening, position
from support.tools import PRODUCT

ABLE = {
    "experimental": {"omp-acc-lsp": {"releaseStatus": True}},
    "window": {"workDoneProgress": True},
    "textDocument": {"hover": {"contentFormat": ["markdown"]}},
}
TEXT = "func.func @f(%n: i32) {\n  omp.paint on(%n)\n  return\n}\n"
PAINT = """
def PaintOp : OpenMP_Op<"paint"> {
  let summary = "paints <b>a</b> [value](command:x)";
  let arguments = (ins Arg<I32, "what is painted">:$canvas);
  let assemblyFormat = "`on` `(` $canvas `)` attr-dict";
}
"""


def status(server):
    found = server.next("omp-acc-lsp/release")["params"]
    return found["release"], found["tables"]


def problems(server):
    """Returns the diagnostics that follow a status."""
    return [(found["code"], found["severity"]) for found in server.next(PUBLISH)["params"]["diagnostics"]]


def save(file, text):
    """Replaces the file in one step, so that the server never sees half of it."""
    draft = file.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)


def test_an_op_that_was_just_added_is_checked_completed_and_described(tmp_path):
    tree, cache = trees.copied_tree(tmp_path / "llvm"), {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    own = (tree / trees.OMP_OPS).with_name("Own.td")
    save(own, "")
    trees.edit(tree / trees.OMP_OPS, "#endif // OPENMP_OPS", 'include "Own.td"\n#endif')
    settings = {"llvm": "toolchain", "toolchain": {"path": str(tree)}}
    with initialized(PRODUCT, ABLE, cache, initializationOptions=settings) as server:
        server.send(opening(TEXT))
        assert (status(server)[1], problems(server)) == ("reading", [("unknown-op", 3)])
        server.send({"id": server.next("window/workDoneProgress/create")["id"], "result": None})
        assert (status(server), problems(server)) == ((22, "toolchain"), [("unknown-op", 1)])
        assert [params["value"]["kind"] for params in server.params_of("$/progress")][:1] == ["begin"]

        save(own, "def Broken : NoSuchClass;\n")
        assert "Own.td:1:" in server.next("window/showMessage")["params"]["message"]
        assert (status(server), problems(server)) == ((22, "failed"), [("unknown-op", 1)])

        save(own, PAINT)
        assert (status(server), problems(server)) == ((22, "toolchain"), [])
        assert server.ask(hovering(1, 7))["contents"]["value"].endswith(r"paints \<b\>a\</b\> \[value\](command:x)")
        assert "what is painted" in server.ask(hovering(1, 13))["contents"]["value"]
        items = server.ask(asking("completion", position=position(1, 8)))["items"]
        assert "omp.paint" in [item["label"] for item in items]
        assert server.finish() == ""

    # The next server has them from the cache at once, here by its flags.
    with initialized([*PRODUCT, "--llvm", "toolchain", "--toolchain", tree], ABLE, cache) as server:
        server.send(opening(TEXT))
        assert (status(server), problems(server)) == ((22, "toolchain"), [])


def test_a_relative_folder_is_never_read():
    settings = {"llvm": "toolchain", "toolchain": {"path": "build"}}
    with initialized(PRODUCT, ABLE, initializationOptions=settings) as server:
        server.send(opening(TEXT))
        assert "absolute path" in server.next("window/showMessage")["params"]["message"]
        assert status(server)[1] == "bundled"
