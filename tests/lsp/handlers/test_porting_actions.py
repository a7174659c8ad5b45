"""An op of an earlier release has a quick fix, and its file an action."""

from support import pipes
from support.client import LITERALS

PORT_OP, PORT_FILE = "Port this `omp.target` to LLVM 23", "Port this file to LLVM 23"
OLD = "omp.target {\n  omp.terminator\n}\n"
NEW = OLD.replace(" {", " kernel_type(generic) {")
ACTIONS = LITERALS | {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}
AUTOMATIC = 2


def offered(text, line, **context):
    """Returns the title of each porting action, and the number of targets that it ports."""
    with pipes.initialized(capabilities={"textDocument": {"codeAction": ACTIONS}}) as server:
        server.send(pipes.opening(text))
        where = pipes.span(line, 0, 12)
        actions = server.ask(pipes.asking("codeAction", range=where, context={"diagnostics": [], **context}))
        ports = [action for action in actions if action["title"].startswith("Port")]
        assert all(("edit" in action) == (action["title"] == PORT_OP) for action in ports)
        edits = [server.ask(pipes.request("codeAction/resolve", action))["edit"] for action in ports]
        return [
            (action["title"], sum(edit["newText"].count("kernel_type") for edit in changes["changes"][pipes.URI]))
            for action, changes in zip(ports, edits, strict=True)
        ]


def test_an_error_offers_to_port_its_op_or_the_file():
    mixed = NEW + OLD * 2 + NEW * 2
    assert offered(mixed, 3) == offered(mixed, 3, triggerKind=AUTOMATIC) == [(PORT_OP, 1), (PORT_FILE, 2)]


def test_a_file_of_the_earlier_release_is_offered_the_action_on_request():
    assert offered(OLD * 2, 1) == offered(OLD * 2, 1, only=["source"]) == [(PORT_FILE, 2)]
    assert offered(OLD * 2, 1, triggerKind=AUTOMATIC) == offered(NEW, 0) == offered("omp.barrier\n", 0) == []
