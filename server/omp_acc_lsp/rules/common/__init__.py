"""The rules that omp and acc share, and helpers for the rules of both."""
