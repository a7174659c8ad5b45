"""The rules of MLIR itself, and those that follow from the tables, for ops of any dialect."""
