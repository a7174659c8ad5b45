"""What LLVM verifies in C++ for the host dialects. What their tables say is checked in `rules/core`."""
