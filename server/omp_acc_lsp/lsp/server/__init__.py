"""Carries messages: the transport, the queues, the settings, and the start and end of the process."""
