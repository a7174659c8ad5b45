"""The requests that only read a document. Each module here has a `register(session)`, and a line in `catalog`."""
