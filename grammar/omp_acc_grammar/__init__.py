"""Facts about the ops of each LLVM release, and the Lark grammars. Internal to omp-acc-lsp.

This package knows nothing of documents, positions or diagnostics.
"""
