"""The command line. `check` and `lower` never import the protocol's libraries, which take long to load."""
