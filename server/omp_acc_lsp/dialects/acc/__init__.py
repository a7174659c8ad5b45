"""What the ops of the acc dialect mean."""
