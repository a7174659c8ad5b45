"""A language server for MLIR's omp and acc dialects.

The command line and the protocol are the public interface. Every module here is internal.
"""

__version__ = "0.1.0"
