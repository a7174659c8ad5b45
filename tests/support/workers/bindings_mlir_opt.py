"""Parses, verifies and prints with MLIR's Python bindings, once for each line of JSON. See newer_llvm.py."""

import json
import sys


def answer(ir, text, flags):
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        try:
            module = ir.Module.parse(text)
        except ir.MLIRError as error:
            return 1, "", "".join(f"{one.location}: error: {one.message}\n" for one in error.error_diagnostics)
        return 0, module.operation.get_asm(print_generic_op_form="--mlir-print-op-generic" in flags), ""


if __name__ == "__main__":
    sys.path[0] = sys.argv[1]
    from torch_mlir import ir

    print("ready", flush=True)
    for request in sys.stdin:
        print(json.dumps(answer(ir, *json.loads(request))), flush=True)
