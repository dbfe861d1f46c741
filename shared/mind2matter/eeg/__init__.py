"""EEG input: recordings, epochs, and the one preprocessing that training and serving share."""
