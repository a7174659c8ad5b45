"""The verifier. Each rule keeps its code, explanation, example, check and fixes together.

An error is what LLVM rejects or crashes on; a warning is accepted there but wrong. A rule says nothing about
what could not be read. This layer knows nothing of editors, lines or columns.
"""
