"""The protocol. Only this layer imports pygls and lsprotocol, and it only translates and schedules."""
