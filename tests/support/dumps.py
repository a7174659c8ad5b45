"""A snapshot as plain data, so that two can be compared."""

from omp_acc_lsp.ir.symbol_mentions import mentions_in


def all_ops(snapshot):
    return [op for chunk in snapshot.chunks for _, root, _ in chunk.op_segments.values() for op in root.walk()]


def ops_in_text_order(snapshot):
    return sorted(all_ops(snapshot), key=lambda op: snapshot.span_of(op.whole_place))


def everything(analysis):
    """Returns all that a user can see of an analysis: structure, what each name resolves to, and diagnostics."""
    # The diagnostics come first, because they may settle on another release, which has its own snapshot.
    diagnostics, snapshot = analysis.diagnostics, analysis.snapshot

    def at(thing):
        return thing and snapshot.span_of(thing.place)

    def described(op):
        return (
            op.name,
            snapshot.span_of(op.whole_place),
            op.node.tokens,
            op.is_readable,
            [(at(value), value and value.type) for value in op.operands],
            [[(at(block), [at(other) for other in block.successors]) for block in r.blocks] for r in op.regions],
            [at(mention.declaration(snapshot.locate(op).module)) for mention in mentions_in(op)],
        )

    return [described(op) for op in ops_in_text_order(snapshot)], diagnostics
