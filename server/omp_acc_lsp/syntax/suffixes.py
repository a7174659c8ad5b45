"""The suffixes of the files that hold MLIR."""

# flang writes `.fir` files, and ClangIR `.cir` files.
MLIR_SUFFIXES = (".mlir", ".fir", ".cir")
