"""What the ops of the omp dialect mean."""
