"""Server-sent events. However many follow a job, it is read and serialised once for each change."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from mind2matter.errors import NotFoundError, UnavailableError
from mind2matter.jobs.reading import JobReader
from mind2matter.jobs.records import Record
from mind2matter_gateway.access import Caller
from mind2matter_gateway.links import linked

REFRESH_SECONDS = 1  # a place in the queue changes unannounced, and an outage drops announcements
KEEP_ALIVE_SECONDS = 10  # proxies close a silent stream
OUTAGE_READS = 60  # then the streams end, and those who reconnect are told the cause


def event_id(record: Record) -> str:
    return str(record.revision)


def _event(record: Record, caller: Caller) -> bytes:
    return f"id: {event_id(record)}\ndata: {linked(record, caller).model_dump_json()}\n\n".encode()


class _Feed:
    """One job's newest event. Each holds the whole job, so a slow follower may skip some."""

    def __init__(self) -> None:
        self.event, self.over = b"", False
        self.followers: set[asyncio.Event] = set()
        self.stale = asyncio.Event()
        self.reading: asyncio.Task[None] | None = None

    def publish(self, event: bytes, over: bool) -> None:
        if (event, over) != (self.event, self.over):
            self.event, self.over = event, over
            for follower in self.followers:
                follower.set()


class JobEvents:
    def __init__(self, reader: JobReader, stopping: Callable[[], bool]) -> None:
        """The streams end once `stopping` is true, since the server waits for them."""
        self._reader, self._stopping = reader, stopping
        self._feeds: dict[str, _Feed] = {}

    async def listen(self) -> None:
        """Run for as long as the gateway does."""
        while True:
            with suppress(UnavailableError):
                async for job_id in self._reader.changes():
                    if feed := self._feeds.get(job_id):
                        feed.stale.set()
            await asyncio.sleep(REFRESH_SECONDS)

    async def stream(self, job_id: str, caller: Caller) -> AsyncIterator[bytes]:
        """The job as it is, then each change until it ends. `caller` must be its owner."""
        feed = self._feeds.setdefault(job_id, _Feed())
        feed.reading = feed.reading or asyncio.create_task(self._read(feed, job_id, caller))
        feed.followers.add(news := asyncio.Event())
        sent = b""
        try:
            while True:
                news.clear()
                if feed.event != sent:
                    yield (sent := feed.event)
                elif feed.over:
                    return
                elif not await _happens(news, KEEP_ALIVE_SECONDS):
                    yield b": waiting\n\n"
        finally:
            feed.followers.remove(news)
            if not feed.followers:
                feed.reading.cancel()
                del self._feeds[job_id]

    async def _read(self, feed: _Feed, job_id: str, caller: Caller) -> None:
        failures = 0
        try:
            while not (feed.over or self._stopping()) and failures < OUTAGE_READS:
                feed.stale.clear()
                try:
                    record, failures = await self._reader.get(job_id, caller.name), 0
                    feed.publish(_event(record, caller), record.job.ended)
                except UnavailableError:
                    failures += 1
                except NotFoundError:
                    return
                await _happens(feed.stale, REFRESH_SECONDS)
        finally:
            feed.publish(feed.event, over=True)


async def _happens(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
