"""Lints of what omp and acc share."""
