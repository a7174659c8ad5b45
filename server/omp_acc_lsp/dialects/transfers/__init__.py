"""What the omp and acc constructs of a function move between host and device. Start at `presence.py`."""
