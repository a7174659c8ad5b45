"""The parts of `omp-lower-mappers`. `omp-to-runtime` reads and measures the maps of constructs with them too."""
