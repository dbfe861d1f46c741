"""From `mne.Epochs` to the files in out/. Start `mind2matter serve` first."""

import mne
import numpy as np

from mind2matter import Client

client = Client()

# Your own epochs go here. These are the server's simulated ones, in microvolts.
example = client.example()
info = mne.create_info(example.channels, example.sfreq, "eeg")
epochs = mne.EpochsArray(np.array(example.epochs) * 1e-6, info, tmin=example.tmin, verbose=False)

job = client.reconstruct(epochs, model="demo", quality="draft")
job.wait().save("out/")

print(job.caption, *job.warnings, sep="\n")
