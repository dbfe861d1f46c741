"""Recordings from the files that labs have."""

from mind2matter.eeg.recordings.companions import companions
from mind2matter.eeg.recordings.files import find_recordings, read_recording
from mind2matter.eeg.recordings.recording import Recording
from mind2matter.eeg.recordings.uploads import read_uploads

__all__ = ["Recording", "companions", "find_recordings", "read_recording", "read_uploads"]
