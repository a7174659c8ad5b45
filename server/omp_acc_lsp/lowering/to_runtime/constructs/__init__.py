"""One module for each family of constructs that libomp runs."""
