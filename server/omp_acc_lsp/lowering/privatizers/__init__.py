"""The parts of `omp-materialize-privatizers`."""
