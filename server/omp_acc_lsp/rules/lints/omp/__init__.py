"""Lints of the omp dialect."""
