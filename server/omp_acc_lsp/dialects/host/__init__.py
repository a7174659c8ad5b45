"""What the ops of the host dialects mean. These are the dialects around the constructs, such as fir and llvm."""
