"""The parts of `omp-to-runtime`.

The pass works from the outside in. Each outermost omp op is replaced by the lines that its *construct* writes, and
the rest of its function stays as it is. A construct is a function `(op, code)` in any module under this package,
declared with `@construct` (`table.py`) together with the clauses that it handles. Any other op or clause is refused
before a line is written; a construct refuses what only it can see by raising `UnsupportedError`.

`Code` (`code.py`) is the function being written. Values are passed around as their names in it.

- `code.use(operand)` is the name of an operand, and `code.bind(value, name)` gives a block argument its name.
- `code.region(region, name_hint)` writes a region in place, and lowers the constructs in it.
- `code.inline(region, arguments, name_hint)` writes a copy of a privatizer's or a reduction's region.
- `code.outline(op, kind)` starts a new function. Whatever it uses from outside becomes one of its `captures`, so its
  body is written first, and then the call that hands those over. Constants are repeated instead. An argument that is
  bound in the outer function is captured like any other value, which is how `host_eval` reaches `teams` and loops.
- `code.slot`, `code.constant` and `code.address_of` go to the entry block. `code.when`, `code.either` and
  `code.counting` split the current block. `code.call` declares the function, and `code.kmpc` also passes the call
  site and the thread.
- `code.parts` lets a construct write an op that lies deep in its region, such as `omp.scan`. `code.exits` and
  `code.cleanups` tell `barriers.py` how a cancellation leaves a construct.
- `code.output` (`output.py`) holds what the module gains: globals, functions and type aliases, under free names.

`clauses/`, `barriers.py`, `forking.py` and `tasking.py` hold what several constructs share. A construct that
does not copy its region walks it with `ops_with_comments`. `selection.py` decides what else must be lowered
when only one construct is lowered, and `driver.py` turns all this into edits.
"""
