"""Each call of the API, written once for both clients."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Generic, TypeVar, Unpack
from uuid import uuid4

from mind2matter.client.bodies import Description, eeg_body, validating
from mind2matter.client.links import Link
from mind2matter.client.remote_jobs import LinkedJob, job_path
from mind2matter.rest import as_body
from mind2matter.schemas.decoding import EpochsRequest, ModelInfo
from mind2matter.schemas.jobs import DecodeReply, GenerateRequest, Job, JobPage
from mind2matter.schemas.layout import Layout
from mind2matter.schemas.scene import Quality
from mind2matter.schemas.view import Route

if TYPE_CHECKING:
    from mind2matter.client.bodies import EEG

J = TypeVar("J", bound=LinkedJob)

PAGE = 100  # jobs


class Calls(Generic[J]):
    """The API over a link, giving jobs of type `J`."""

    def __init__(self, link: Link, job_type: type[J]) -> None:
        self.url = link.url
        self._link = link
        self._job_type = job_type

    async def models(self) -> list[ModelInfo]:
        """Each participant's model: the input it needs, its labels and its held-out scores."""
        return await self._link.ask(list[ModelInfo], "GET", "/models")

    async def example(self) -> EpochsRequest:
        """Simulated viewings of one object, which suit the demo model."""
        return await self._link.ask(EpochsRequest, "GET", "/example")

    async def decode(
        self, eeg: "EEG", *, caption: bool = True, **description: Unpack[Description]
    ) -> DecodeReply:
        """Label and caption the EEG at once, without a scene."""
        with ExitStack() as files:
            body = await self._link.offload(lambda: eeg_body(eeg, dict(description), files))
            params = {"caption": caption}
            return await self._link.ask(DecodeReply, "POST", "/decode", params=params, **body)

    async def reconstruct(
        self,
        eeg: "EEG",
        *,
        quality: Quality = "standard",
        seed: int = 0,
        route: Route = "caption",
        idempotency_key: str | None = None,
        **description: Unpack[Description],
    ) -> J:
        """Decode viewings of one thing, and queue its scene.

        `eeg` is `mne.Epochs`, `mne.Evoked`, a recording's path, an `EpochsRequest`, or an array
        of epochs × channels × samples with its `channels`, `sfreq`, `unit` and `tmin`.
        """
        options = {"quality": quality, "seed": seed, "route": route, **description}
        with ExitStack() as files:
            body = await self._link.offload(lambda: eeg_body(eeg, options, files))
            return await self._submit("/reconstruct", body, idempotency_key)

    async def generate(
        self,
        caption: str,
        layout: Layout | None = None,
        *,
        quality: Quality = "standard",
        seed: int = 0,
        idempotency_key: str | None = None,
    ) -> J:
        """Queue the scene of a caption, with your own boxes if you give them."""
        with validating():
            request = GenerateRequest(caption=caption, layout=layout, quality=quality, seed=seed)
        return await self._submit("/generate", as_body(request), idempotency_key)

    async def job(self, job_id: str) -> J:
        """A job as it is now."""
        return self._linked(await self._link.ask(Job, "GET", job_path(job_id)))

    async def jobs(self, limit: int = 20) -> list[J]:
        """The newest jobs, newest first."""
        found: list[Job] = []
        params: dict[str, Any] = {}
        while len(found) < limit:
            params["limit"] = min(limit - len(found), PAGE)
            page = await self._link.ask(JobPage, "GET", "/jobs", params=params)
            found += page.jobs
            if page.next is None:
                break
            params["cursor"] = page.next
        return [self._linked(job) for job in found]

    async def download(self, url: str) -> bytes:
        """One of a job's `files`."""
        return await self._link.download(url)

    async def close(self) -> None:
        """Drop the connections. Jobs go on, but can no longer be followed through this client."""
        await self._link.close()

    async def _submit(self, path: str, body: dict[str, Any], key: str | None) -> J:
        """Every try carries one key, so a lost reply cannot queue a second job."""
        headers = body.get("headers", {}) | {"Idempotency-Key": key or uuid4().hex}
        return self._linked(await self._link.ask(Job, "POST", path, **body | {"headers": headers}))

    def _linked(self, job: Job) -> J:
        return self._job_type.over(self._link, job)
