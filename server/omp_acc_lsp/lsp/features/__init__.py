"""The requests that only read a document. Each module here has a `register(session)`, and is found by itself."""
