"""The parts of `omp-lower-mappers`."""
