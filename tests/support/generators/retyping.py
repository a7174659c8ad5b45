"""Takes single ops out of valid modules, and gives them other types and other numbers of operands.

Each op goes into a function of its own, whose parameters are its operands. So only the op itself can be wrong.
"""

import re
from collections import defaultdict
from random import Random
from typing import NamedTuple

from omp_acc_lsp.analysis.document import Analysis

_LONGEST_OP = 700
_SCALARS = (
    "i1",
    "i8",
    "i32",
    "i64",
    "index",
    "f32",
    "f64",
    "complex<f32>",
    "!fir.logical<4>",
    "!fir.char<1,?>",
    "none",
)
_SCALAR = r"complex<\w+>|!fir\.(?:logical|char)<[^>]*>|\b(?:[if][0-9]+|index|none)\b|(?<=x)[if][0-9]+"
# A pattern, and what may take its place in a type.
_EDITS = (
    (_SCALAR, _SCALARS),
    (_SCALAR, _SCALARS),
    (r"(?:[0-9]+|\?)x", ("", "?x", "3x", "?x?x")),
    (r"!fir\.(?:ref|heap|ptr|box|class)\b", ("!fir.ref", "!fir.heap", "!fir.ptr", "!fir.box", "!fir.class")),
    (r"!fir\.(?:shape|shift|shapeshift)\b", ("!fir.shape", "!fir.shift", "!fir.shapeshift")),
    (r"(?<=[<,])[0-9?](?=>)", ("1", "2", "4")),
    (r"^.+", (r"!fir.ref<\g<0>>", r"!fir.box<\g<0>>", r"vector<2x\g<0>>")),
)
_SIZES = re.compile(r"(?<=operandSegmentSizes = array<i32: )[^>]+")


class Sample(NamedTuple):
    name: str
    attributes: str
    operands: tuple[str, ...]
    results: tuple[str, ...]

    @property
    def op(self):
        names = ", ".join(f"%a{index}" for index in range(len(self.operands)))
        return f'"{self.name}"({names}) {self.attributes} : ({", ".join(self.operands)}) -> ({", ".join(self.results)})'

    @property
    def module(self):
        parameters = ", ".join(f"%a{index}: {type_}" for index, type_ in enumerate(self.operands))
        return f"func.func @f({parameters}) {{\n  {self.op}\n  return\n}}\n"


def samples(generic):
    """Yields the ops of host dialects in a module in generic form, except those that need the module around them."""
    for module in Analysis(generic).snapshot.chunks[0].modules:
        for op in (op for unit in module.units for op in unit.ops):
            text = op.whole_place.text
            if op.definition and not (op.definition.is_omp_or_acc or op.regions or op.has_trait("IsTerminator")):
                attributes = text[text.index(")") + 1 : text.rindex(" : (")].strip()
                if len(text) < _LONGEST_OP and not re.search(r"@|#\w+[,\]}]", attributes):
                    attributes = re.sub(r'name = "[^"]*"', 'name = "x"', attributes)
                    yield Sample(op.name, attributes, tuple(use.stated_type for use in op.uses), tuple(op.result_types))


class Retyper:
    def __init__(self, found, seed):
        self._random = Random(seed)
        self._by_name = defaultdict(list)
        for sample in dict.fromkeys(found):
            self._by_name[sample.name].append(sample)

    def mutants(self, count, names=None):
        """Returns modules, each with its op as a label. Every op is as likely as any other, however rare it is."""
        names = sorted(names or self._by_name)
        picked = (self._random.choice(self._by_name[self._random.choice(names)]) for _ in range(count))
        changes = (self._retyped, self._retyped, self._retyped_throughout, self._resized)
        return {one.module: one.op for one in (self._random.choice(changes)(sample) for sample in picked)}

    def _other(self, type_, name):
        peer = self._random.choice(self._by_name[name])
        edits = [edit for edit in _EDITS if re.search(edit[0], type_)]
        if self._random.random() < 0.35 and (types := peer.operands + peer.results):
            return self._random.choice(types)
        pattern, replacements = self._random.choice(edits)
        match = self._random.choice(list(re.finditer(pattern, type_)))
        return type_[: match.start()] + match.expand(self._random.choice(replacements)) + type_[match.end() :]

    def _retyped(self, sample):
        types, split = [*sample.operands, *sample.results], len(sample.operands)
        if types:
            index = self._random.randrange(len(types))
            types[index] = self._other(types[index], sample.name)
        return sample._replace(operands=tuple(types[:split]), results=tuple(types[split:]))

    def _retyped_throughout(self, sample):
        old = self._random.choice(re.findall(rf"{_SCALAR}|(?:[0-9]+|\?)x", sample.op) or ["i1"])
        new = self._random.choice(("", "?x", "?x?x") if old[-1] == "x" and old != "index" else _SCALARS)
        operands, results = (tuple(type_.replace(old, new) for type_ in types) for types in sample[2:])
        return Sample(sample.name, sample.attributes.replace(f"type = {old}", f"type = {new}"), operands, results)

    def _resized(self, sample):
        """Drops an operand, or adds one to any group."""
        stated = _SIZES.search(sample.attributes)
        sizes = [int(size) for size in stated[0].split(",")] if stated else [len(sample.operands)]
        group, operands = self._random.randrange(len(sizes)), list(sample.operands)
        start = sum(sizes[:group])
        if sizes[group] and self._random.random() < 0.6:
            del operands[start]
            sizes[group] -= 1
        else:
            operands.insert(start, self._random.choice(("index", "index", "!fir.shape<1>", "!fir.shift<1>")))
            sizes[group] += 1
        return sample._replace(attributes=_SIZES.sub(str(sizes)[1:-1], sample.attributes), operands=tuple(operands))
