"""What is put off at launch comes out the same."""

import subprocess
import sys
from importlib import import_module
from pkgutil import iter_modules

import pytest
from lsprotocol import types as lsp

from omp_acc_lsp.lsp import handlers
from omp_acc_lsp.lsp.handlers import actions
from omp_acc_lsp.lsp.server import catalog
from omp_acc_lsp.lsp.server.serialization import encoded
from omp_acc_lsp.lsp.session import Session

DESCRIBE_TYPES = """
import attrs
from lsprotocol import converters, types
converters.get_converter()
for name, cls in types.ALL_TYPES_MAP.items():
    if isinstance(cls, type) and attrs.has(cls):
        print(name, [(each.name, each.type, each.default, bool(each.validator)) for each in attrs.fields(cls)])
print(types.Range(types.Position(1, 2), end=types.Position(1, 3)), types.Position(1, 2) <= types.Position(1, 2))
"""


@pytest.mark.parametrize("module", catalog.HANDLED_BY)
def test_a_module_handles_what_is_offered_for_it(module):
    session = Session(None)
    import_module(f"omp_acc_lsp.lsp.handlers.{module}").register(session)
    assert {*session.protocol.fm.features, *session.protocol.fm.commands} == {*catalog.HANDLED_BY[module]}
    assert session.protocol.fm.feature_options == {}


def test_each_feature_and_kind_of_action_is_offered():
    modules = [module.name for module in iter_modules(handlers.__path__)]
    registering = {name for name in modules if hasattr(import_module(f"{handlers.__name__}.{name}"), "register")}
    assert registering == {*catalog.HANDLED_BY, "diagnostics"}  # which is registered at the start
    assert list(actions.sources(Session(None))) == catalog.ACTION_KINDS


def test_deferred_classes_equal_those_of_a_plain_import():
    deferring = "from omp_acc_lsp.lsp.adapter.deferred_types import import_lsprotocol; import_lsprotocol()"
    plain, deferred = (
        subprocess.run([sys.executable, "-c", start + DESCRIBE_TYPES], capture_output=True, check=True).stdout
        for start in ("", deferring)
    )
    assert plain.count(b"\n") > 500
    assert deferred.splitlines() == plain.splitlines()


def test_a_null_is_written_only_where_the_protocol_wants_it():
    document = lsp.OptionalVersionedTextDocumentIdentifier(uri="é")
    assert encoded(document) == b'{"uri":"\\u00e9","version":null}'
    assert encoded(lsp.RelatedFullDocumentDiagnosticReport(items=[])) == b'{"items":[],"kind":"full"}'
