"""The file names that hold MLIR."""

# flang writes `.fir` files, and ClangIR `.cir` files.
MLIR_SUFFIXES = (".mlir", ".fir", ".cir")
