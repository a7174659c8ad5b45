"""The suffixes of the files that hold MLIR, and of those that may be lit tests in Fortran."""

# flang writes `.fir` files, and ClangIR `.cir` files.
MLIR_SUFFIXES = (".mlir", ".fir", ".cir")
_FORTRAN_SUFFIXES = (".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08", ".f18", ".cuf")


def is_fortran_file(name: str) -> bool:
    return name.lower().endswith(_FORTRAN_SUFFIXES)
