"""EEG as it is recorded, through Lab Streaming Layer."""
