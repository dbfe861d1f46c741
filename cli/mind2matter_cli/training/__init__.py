"""What `train` does around the encoder's own training: inputs, the mapper and the summary."""
