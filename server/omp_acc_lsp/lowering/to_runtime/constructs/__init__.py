"""Lowers the constructs that libomp runs, with one module for each family."""
