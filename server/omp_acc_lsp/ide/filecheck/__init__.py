"""Navigation, completion, hover and colours in the FileCheck directives of a test, in MLIR or in Fortran."""
