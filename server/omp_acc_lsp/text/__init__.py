"""Text, its lines, spans and edits. This layer knows nothing of MLIR or of the protocol."""
