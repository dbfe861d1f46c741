"""The Python client: `Client(url).reconstruct(epochs).wait().save("out/")`."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Self

import httpx
from pydantic import PrivateAttr, ValidationError

from mind2matter.errors import InputError, Mind2MatterError, UnavailableError
from mind2matter.rest import Service, as_body
from mind2matter.schemas.decoding import EpochsRequest, ModelInfo
from mind2matter.schemas.jobs import (
    DecodeReply,
    GenerateRequest,
    Job,
    ReconstructRequest,
    UploadFields,
)
from mind2matter.schemas.layout import Layout
from mind2matter.schemas.scene import Quality
from mind2matter.validation import describe_faults

if TYPE_CHECKING:
    from typing import TypeAlias

    import mne

    EEG: TypeAlias = mne.BaseEpochs | EpochsRequest | str | PathLike[str]

DEFAULT_URL = "http://127.0.0.1:8000"
POLL_SECONDS = 0.1
OUTAGE_SECONDS = 60  # a job outlasts a restart of the server, so waiting does too


class RemoteJob(Job):
    """A job as it was last seen on its server."""

    _client: "Client" = PrivateAttr()

    def wait(
        self, timeout: float | None = None, on_progress: Callable[[Job], None] | None = None
    ) -> Self:
        """Update this job until it succeeds. Raises its error if it fails, or `TimeoutError`."""
        start = heard = time.monotonic()
        while not self.ended:
            if timeout is not None and time.monotonic() - start > timeout:
                raise TimeoutError(f"job {self.id} is still {self.status} after {timeout:g} s")
            time.sleep(POLL_SECONDS)
            try:
                latest, heard = self._client.job(self.id), time.monotonic()
            except UnavailableError:
                if time.monotonic() - heard > OUTAGE_SECONDS:
                    raise
                continue
            for field, value in latest:
                setattr(self, field, value)
            if on_progress:
                on_progress(self)
        if self.error:
            raise Mind2MatterError(self.error.code, self.error.message)
        return self

    def save(self, folder: str | PathLike[str]) -> dict[str, Path]:
        """Download the files, with the job and its credits as `job.json`, and give their paths."""
        if self.files is None:
            raise InputError("no_files", f"job {self.id} is {self.status}, so it has no files")
        names = {kind: PurePosixPath(httpx.URL(url).path).name for kind, url in self.files.items()}
        names["job"] = "job.json"
        Path(folder).mkdir(parents=True, exist_ok=True)
        # Nothing in the folder is replaced until every file has arrived.
        with tempfile.TemporaryDirectory(dir=folder) as partial:
            for kind, url in self.files.items():
                Path(partial, names[kind]).write_bytes(self._client.download(url))
            Path(partial, names["job"]).write_text(self.model_dump_json(indent=2), "utf-8")
            return {k: Path(partial, name).replace(Path(folder, name)) for k, name in names.items()}


class Client:
    """A Mind2Matter server. EEG is `mne.Epochs`, an `EpochsRequest` or a recording's path."""

    def __init__(self, url: str = DEFAULT_URL) -> None:
        self._server = Service("server", url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.http.close()

    def models(self) -> list[ModelInfo]:
        return [ModelInfo(**model) for model in self._server.call("GET", "/models").json()]

    def example(self) -> EpochsRequest:
        """One simulated trial that suits the demo model."""
        return EpochsRequest(**self._server.call("GET", "/example").json())

    def decode(
        self,
        eeg: "EEG",
        *,
        event: str | int | None = None,
        model: str | None = None,
        unit: str | None = None,
        sfreq: float | None = None,
        caption: bool = True,
    ) -> DecodeReply:
        """Label the EEG, without a scene. `event`, `unit` and `sfreq` describe a file."""
        with _body(eeg, event=event, model=model, unit=unit, sfreq=sfreq) as body:
            reply = self._server.call("POST", "/decode", params={"caption": caption}, **body)
        return DecodeReply(**reply.json())

    def reconstruct(
        self,
        eeg: "EEG",
        *,
        event: str | int | None = None,
        model: str | None = None,
        unit: str | None = None,
        sfreq: float | None = None,
        quality: Quality = "standard",
        seed: int = 0,
    ) -> RemoteJob:
        """Decode the EEG and queue its scene. `event`, `unit` and `sfreq` describe a file."""
        with _body(
            eeg, event=event, model=model, unit=unit, sfreq=sfreq, quality=quality, seed=seed
        ) as body:
            return self._job("POST", "/reconstruct", **body)

    def generate(
        self,
        caption: str,
        layout: Layout | None = None,
        *,
        quality: Quality = "standard",
        seed: int = 0,
    ) -> RemoteJob:
        """Queue the scene of a caption, with your own boxes if you give them."""
        with _validating():
            request = GenerateRequest(caption=caption, layout=layout, quality=quality, seed=seed)
        return self._job("POST", "/generate", **as_body(request))

    def job(self, job_id: str) -> RemoteJob:
        return self._job("GET", f"/jobs/{job_id}")

    def download(self, url: str) -> bytes:
        """One of a job's `files`."""
        return self._server.call("GET", url).content

    def _job(self, method: str, path: str, **request: Any) -> RemoteJob:
        job = RemoteJob(**self._server.call(method, path, **request).json())
        job._client = self
        return job


@contextmanager
def _validating() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:  # its own text would quote samples
        raise InputError("invalid_request", describe_faults(error.errors())) from None


@contextmanager
def _body(eeg: "EEG", **options: Any) -> Iterator[dict[str, Any]]:
    given = {name: value for name, value in options.items() if value is not None}
    if "event" in given:
        given["event"] = str(given["event"])
    with _validating(), ExitStack() as stack:
        if isinstance(eeg, str | PathLike):
            from mind2matter.eeg.recordings import companions

            paths = Path(eeg), *companions(Path(eeg))
            files = [("file", (path.name, stack.enter_context(path.open("rb")))) for path in paths]
            yield {"data": UploadFields(**given).model_dump(exclude_none=True), "files": files}
        else:
            request = (
                eeg if isinstance(eeg, EpochsRequest) else _from_mne(eeg, given.pop("event", None))
            )
            yield as_body(ReconstructRequest(**dict(request) | given))


def _from_mne(epochs: "mne.BaseEpochs", event: str | None) -> EpochsRequest:
    """The good EEG channels of one kind of event, since a request's epochs are pooled."""
    kinds = {name: code for name, code in epochs.event_id.items() if code in epochs.events[:, 2]}
    chosen = [name for name, code in kinds.items() if event in (None, name, str(code))]
    if len(chosen) != 1:
        message = f"event: these epochs hold {', '.join(kinds) or 'none'}; choose one of them"
        raise InputError("choose_event", message + (f", not {event!r}" if event else ""))
    epochs = epochs[epochs.events[:, 2] == kinds[chosen[0]]].load_data().pick("eeg", exclude="bads")
    return EpochsRequest(
        epochs=epochs.get_data().tolist(),
        channels=epochs.ch_names,
        sfreq=epochs.info["sfreq"],
        unit="V",
        tmin=epochs.tmin,
    )
