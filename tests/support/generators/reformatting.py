"""Reformats valid modules without changing their meaning, to compare with `mlir-opt`. For a long run, from `tests/`:

python -m support.generators.reformatting COUNT [SEED]

The tokens here are MLIR's own, and on purpose not the server's.
"""

import random
import re
import sys
from itertools import pairwise

from support.differential import compare, valid_modules

_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(
    rf"//.*|@?{_STRING}|[!#][\w$.-]+<?|[%^@][\w$.-]+|[A-Za-z_][\w$.]*|0x[0-9A-Fa-f]+|\d+(?:\.\d*(?:[eE][-+]?\d+)?)?|->|\.\.\.|\S"
)
_GAPS = [" ", "\t", "\n", "\n", "\n      ", "\r\n", "\n\n ", " // note\n", "//\n  ", " // a.b %c, @d = 1\n"]
_SCALAR = re.compile(r"[if]\d+|index").fullmatch
_TYPE_NAME = re.compile(r"[if]\d+|index|memref|vector|tensor|complex|![\w.]+<?").fullmatch
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ODD_ATTRIBUTES = [
    *("- 1", "-0x1F : i32", "1. : f32", "- 2.5E+3", "0x7FC00000 : f32", "007", "@a::@b", '@"a b"::@c', "unit"),
    *('"\\n\\t\\"\\\\\\0A é // }"', '"x" : i32', "array<i1: true, false>", "array<f32: -1.5, 2.0>", "array<i8>"),
    *("dense<[1, -2]> : tensor<2xi32>", "dense<(1.0, 2.0)> : tensor<complex<f32>>", "dense<> : tensor<0xi8>"),
    *("sparse<[[0]], [1]> : tensor<4xi32>", "strided<[?, 1], offset: -2>", "distinct[0]<[1]>", "distinct[1]<>"),
    *("affine_map<(d0)[s0] -> (d0 - s0 mod 2)>", "affine_set<(d0)[s0] : (d0 >= s0, d0 <= 9, d0 == 1)>"),
    *('loc("a":1:2 to 3:4)', 'loc(callsite("f"("a":1:1) at "g"("b":2:2)))', 'loc(fused<"m">["a":1:1, unknown])'),
    *("(i32, () -> ()) -> (i1)", "tuple<>", "{a, b.c = [], i32 = {}}", "[[], [true], {x}]", "memref<*xf32, 1>"),
    *("#foo.bar<a % b ^ c>", "#foo<[->] ; \\ é>", '!foo.bar<"a>" {%}>', "#foo.bar : i32", "#foo.a-b<$ & ~>"),
]


def tokens_of(text):
    """Returns the tokens, each with the whitespace before it. Comments are dropped."""
    tokens, position = [], 0
    for match in _TOKEN.finditer(text):
        if not match[0].startswith("//"):
            tokens.append([re.sub("//.*", "", text[position : match.start()]), match[0]])
            position = match.end()
    return tokens


def _joined(tokens):
    return "".join(gap + token for gap, token in tokens)


def _group_stop(tokens, index):
    """Returns the index after the bracket that closes the one at `index`."""
    depth = 0
    for stop in range(index, len(tokens)):
        token = tokens[stop][1]
        depth += (token[-1] in _CLOSERS) - (token in _CLOSERS.values())
        if depth <= 0:
            return stop + 1
    return len(tokens)


class Reformatter:
    def __init__(self, modules, seed):
        self._modules = [tokens for tokens in map(tokens_of, modules) if tokens]
        self._random = random.Random(seed)

    def variants(self, count):
        """Yields labelled texts. LLVM refuses some, such as one with an alias where only a literal is allowed."""
        ways = [self._gaps, self._gaps, self._one_line, self._aliases, self._aliases, self._literals, self._additions]
        ways += [self._quoted_word]
        found = {}
        while len(found) < count:
            tokens = [list(pair) for pair in self._random.choice(self._modules)]
            chosen = [*self._random.sample(ways[3:], self._random.randint(0, 2)), self._random.choice(ways[:4])]
            for way in chosen:
                way(tokens)
            found[_joined(tokens) + "\n"] = " ".join(way.__name__ for way in chosen)
        return found

    def _some(self, tokens, matches, most):
        """Indices from the last to the first, so that an edit does not move the next."""
        indices = [index for index, (_, token) in enumerate(tokens) if matches(token)]
        return sorted(self._random.sample(indices, min(most, len(indices))), reverse=True)

    def _gaps(self, tokens):
        share = self._random.choice([0.05, 0.3, 1])
        for pair in tokens:
            if self._random.random() < share:
                pair[0] = self._random.choice(_GAPS)

    def _one_line(self, tokens):
        is_tight = self._random.random() < 0.5
        for (_, before), pair in pairwise(tokens):
            would_fuse = re.fullmatch(r"[\w$.-][\w$.<-]", before[-1] + pair[1][0])
            pair[0] = " " if pair[0] and (would_fuse or not is_tight) else ""

    def _aliases(self, tokens):
        """Moves one attribute or type into an alias, or into a chain of them."""
        starts = self._random.choice([r"\d.*", "@.*", '".*', "#.*[a-z].*", r"array|true|false|\[|\{|<", r"\(", None])
        for first in self._some(tokens, re.compile(starts).fullmatch if starts else _TYPE_NAME, 1):
            token, stop = tokens[first][1], first + 1
            if token[-1] in _CLOSERS:
                stop = _group_stop(tokens, first)
            elif stop < len(tokens) and tokens[stop][1] == "<" and token[0].isalpha():
                stop = _group_stop(tokens, stop)
            following = [token for _, token in tokens[stop : stop + 2]]
            if len(following) == 2 and following[0] == "->" and token == "(":
                stop = _group_stop(tokens, stop + 1)
            elif len(following) == 2 and following[0] == ":" and token[0].isdigit() and _SCALAR(following[1]):
                stop += 2
            value = tokens[first:stop]
            if any(token[0] in "%^" or token[1:].startswith("alias") for _, token in value):
                continue
            sigil = "!" if token == "(" or (not starts and self._random.random() < 0.8) else "#"
            definitions = []
            for level in range(self._random.choice([1, 1, 2, 9])):
                name = f"{sigil}alias{len(tokens)}-{level}"
                definitions += [["\n", name], [" ", "="], [" ", value[0][1]], *value[1:]]
                value = [[" ", name]]
            tokens[first:stop] = [[tokens[first][0] or " ", name]]
            tokens[first + 1 : first + 2] = [[gap or " ", token] for gap, token in tokens[first + 1 : first + 2]]
            tokens[0][0] = "\n"
            tokens[:0] = definitions

    def _literals(self, tokens):
        for index in self._some(tokens, re.compile(r'\d+|@\w+|".+"|%\w+|i\d+').fullmatch, 12):
            (_, before), (_, token), (_, after) = tokens[index - 1], tokens[index], tokens[(index + 1) % len(tokens)]
            if token[0] == "%":
                tokens[index][1] += "#0" * (before in "(," and after in ",)")
            elif token[0] == "i":
                tokens[index][1] = f"i0{token[1:]}"
            elif token[0].isdigit() and after[0] != "x":
                tokens[index][1] = self._random.choice([f"0x{int(token):X}", f"00{token}"])
            elif token[0] in '@"' and "\\" not in token:
                name = token.strip('@"')
                tokens[index][1] = f'{"@" * (token[0] == "@")}"\\{ord(name[0]):02x}{name[1:]}"'
        for index in self._some(tokens, re.compile(r"sym_name|operandSegmentSizes|function_type").fullmatch, 2):
            tokens[index][1] = f'"{tokens[index][1]}"'

    def _quoted_word(self, tokens):
        """The case of an enum may often be a string."""
        words = [i for i in range(1, len(tokens) - 1) if tokens[i][1].isidentifier() and tokens[i + 1][1] in ")>}"]
        words = [index for index in words if not _SCALAR(tokens[index][1])]
        for index in self._random.sample(words, min(1, len(words))):
            tokens[index][1] = f'"{tokens[index][1]}"'

    def _additions(self, tokens):
        """Gives terminators an attribute that no rule knows, and a location."""
        for index in self._some(tokens, {"omp.terminator", "acc.terminator"}.__contains__, 3):
            attribute = self._random.choice(_ODD_ATTRIBUTES)
            location = self._random.choice(["", *(one for one in _ODD_ATTRIBUTES if one.startswith("loc"))])
            tokens[index + 1 : index + 1] = tokens_of(f" {{odd = {attribute}}} {location}")


def on_variants(count, seed):
    return compare(Reformatter(valid_modules(22), seed).variants(count), 22)


if __name__ == "__main__":
    result = on_variants(*(*map(int, sys.argv[1:]), 0)[:2])
    for title, cases in (("false error", result.false_errors), ("missed", result.misses)):
        for label, message, _ in cases:
            print(f"{title}: {message[:130]} ({label})")
    print(result)
