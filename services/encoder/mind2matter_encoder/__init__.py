"""From EEG epochs to an embedding and label probabilities."""
