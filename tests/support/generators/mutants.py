"""Makes random mutations on those lines of valid modules that name an op of some dialects."""

import random
import re

TOKEN = re.compile(r'"[^"\n]*"|[%@^!#]?[\w.$]+(?:#\d+)?|->|\S')
_CLAUSE = re.compile(r" [a-zA-Z_]+\((?:[^()]|\([^()]*\))*\)")
_ENTRY = re.compile(r"(?<=[{ ])[\w.]+ = (?:[^,<>\[\]{}]|<(?:[^<>]|<[^<>]*>)*>|\[(?:[^][]|\[[^][]*\])*\])+(?:, )?")
_TYPES = ["i1", "i32", "i64", "f32", "index", "!llvm.ptr", "memref<i32>", "memref<4xf32>"]
_IS_TYPE = re.compile(r"[if]\d+|index|!llvm\.ptr|memref<[^<>]*>")


class Mutator:
    """`modules` are the valid ones. They also lend their words, clauses and lines to each other."""

    def __init__(self, modules, seed, dialects="omp|acc"):
        self.random = random.Random(seed)
        self.modules = modules
        self._dialects = dialects
        self._op = re.compile(rf'^\s*(?:%[^=]*= )?"?((?:{dialects})\.[\w.]+)')
        self._line = re.compile(rf"\b(?:{dialects})\.|^\s*\^")
        self.lines = [line for module in modules for line in module.splitlines() if self._op.match(line)]
        self.names = sorted({self._op.match(line)[1] for line in self.lines})
        self.mutations = [getattr(self, name) for name in dir(self) if name.startswith("mutate_")]

    def mutants(self, count):
        made = {}
        while len(made) < count:
            module = self.random.choice(self.modules)
            lines = module.split("\n")
            rows = [row for row, line in enumerate(lines) if self._line.search(line.partition("//")[0])]
            if not rows:
                continue
            row = self.random.choice(rows)
            changed = self.random.choice(self.mutations)(lines[row], lines, row)
            if changed is not None and changed != lines[row]:
                lines[row] = changed
                made["\n".join(lines)] = changed.strip()
        return made

    def _replace(self, line, pattern, replacement):
        matches = list(re.finditer(pattern, line))
        if not matches:
            return None
        match = self.random.choice(matches)
        return line[: match.start()] + replacement(match[0]) + line[match.end() :]

    def _borrow(self, pattern, lines):
        found = re.findall(pattern, "\n".join(lines))
        return self.random.choice(found) if found else ""

    def _kindred(self, line):
        """Lines of the same op, if there are several."""
        name = self._op.match(line)
        same = [other for other in self.lines if name and self._op.match(other)[1] == name[1]]
        return same if len(same) > 3 and self.random.random() < 0.8 else self.lines

    def mutate_drop_token(self, line, *_):
        return self._replace(line, TOKEN, lambda _: "")

    def mutate_double_token(self, line, *_):
        return self._replace(line, TOKEN, lambda token: f"{token} {token}")

    def mutate_drop_letter(self, line, *_):
        return self._replace(line, r"\w", lambda _: "")

    def mutate_other_value(self, line, lines, _):
        return self._replace(line, r"%[\w.$]+", lambda _: self._borrow(r"%[\w.$]+", lines))

    def mutate_other_symbol(self, line, lines, _):
        return self._replace(line, r"@[\w.$]+", lambda _: self._borrow(r"@[\w.$]+", [*lines, "@gone"]))

    def mutate_other_type(self, line, *_):
        return self._replace(line, _IS_TYPE, lambda _: self.random.choice(_TYPES))

    def mutate_retype_everywhere(self, line, lines, row):
        old, new = self._borrow(_IS_TYPE, [line]), self.random.choice(_TYPES)
        if old and old != new:
            lines[:] = [other.replace(old, new) for other in lines]
            return lines[row] + " "
        return None

    def mutate_other_number(self, line, *_):
        return self._replace(line, r"(?<![\w%#.])\d+\b", lambda _: self.random.choice(["0", "1", "2", "3", "-1"]))

    def mutate_other_word(self, line, *_):
        word = r"(?<=[ (<,|])[a-zA-Z_]+\b(?![.<])"
        return self._replace(line, word, lambda _: self._borrow(word, self._kindred(line)))

    def mutate_other_op(self, line, *_):
        dialect = self._op.match(line)
        names = [name for name in self.names if dialect and name[:3] == dialect[1][:3]]
        return line.replace(dialect[1], self.random.choice(names), 1) if names else None

    def mutate_drop_clause(self, line, *_):
        return self._replace(line, _CLAUSE, lambda _: "")

    def mutate_add_clause(self, line, lines, _):
        clause = self._borrow(_CLAUSE, self._kindred(line))
        if self.random.random() < 0.7:
            clause = re.sub(r"%[\w.$]+(?= :|\)| ->)", lambda _: self._borrow(r"%[\w.$]+", lines), clause, count=1)
        after = rf"{_CLAUSE.pattern}|(?:{self._dialects})\.[\w.]+(?= |$)"
        return self._replace(line, after, lambda before: before + clause)

    def mutate_drop_attribute(self, line, *_):
        return self._replace(line, rf"{_ENTRY.pattern}| ?\{{omp.composite\}}", lambda _: "")

    def mutate_add_attribute(self, line, *_):
        entry = self._borrow(_ENTRY, self._kindred(line)).removesuffix(", ")
        return self._replace(line, r"\{(?=[\w.]+ = )", lambda _: f"{{{entry}, ") if entry else None

    def mutate_drop_line(self, *_):
        return ""

    def mutate_double_line(self, line, *_):
        return f"{line}\n{line}"

    def mutate_move_line(self, line, lines, row):
        other = self.random.choice([row - 2, row - 1, row + 1, row + 2])
        if not 0 <= other < len(lines) or line.rstrip().endswith("{"):
            return None
        lines[other] = f"{line}\n{lines[other]}" if other < row else f"{lines[other]}\n{line}"
        return " "

    def mutate_stray_op(self, line, *_):
        plain = [other for other in self.lines if "%" not in other and "{" not in other]
        return f"{self.random.choice(plain)}\n{line}"
