"""The parts of `omp-lower-mappers`. `omp-to-runtime` also uses them for the maps of constructs."""
