"""The rules of the omp dialect."""
