"""The short cut for simple attributes gives what the grammar gives."""

from itertools import product

from omp_acc_lsp.syntax import attribute_parser
from omp_acc_lsp.syntax.attribute import MalformedAttributeError

VALUES = [
    *['""', '"a, b = }"', '"a\\0A"', '"é"', '"open', "#fir.var_attrs<intent_in, target>", "#omp.x<>", "#a.b<c"],
    *["1", "-01 : i32", "1 : i032", "2 : index", "9.6e+01 : f64", "1. : f32", "1 : i1234", "0x10", "1 : ", "true"],
]
KEYS = ["uniq_name", "fir.bindc_name", "name", "dense_resource", "i32"]


def outcome(text):
    try:
        return attribute_parser.parse_attribute.__wrapped__(text)
    except MalformedAttributeError as error:
        return error.message, error.span


def test_the_short_cut_agrees_with_the_grammar(monkeypatch):
    entries = [f"{key} = {value}" for key, value in product(KEYS, VALUES)]
    texts = [*VALUES, *(form.format(entry) for entry in entries for form in ("{{{}}}", "{{name = 1, {}}}", "{{{}, }}"))]
    quick = list(map(outcome, texts))
    assert sum(attribute_parser._simple(text) is not None for text in texts) > 40
    monkeypatch.setattr(attribute_parser, "_simple", lambda _: None)
    assert quick == list(map(outcome, texts))
