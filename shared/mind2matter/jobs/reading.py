"""Read jobs from an event loop. No read takes longer for the number of jobs that are stored."""

from collections.abc import AsyncIterator
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from mind2matter.jobs import records
from mind2matter.jobs.records import Record, reaching_redis
from mind2matter.settings import Settings

LISTEN_SECONDS = 60


class JobReader:
    def __init__(self, settings: Settings) -> None:
        with records.reading_url():
            pool = BlockingConnectionPool.from_url(
                settings.redis_url, retry=Retry(NoBackoff(), 1), **records.TIMEOUTS
            )
        self.redis: Any = Redis.from_pool(pool)

    async def get(self, job_id: str, owner: str) -> Record:
        with reaching_redis():
            text = await self.redis.get(records.record_key(job_id))
            if text and (record := Record.read(text)).owner == owner:
                return await self._placed(record)
        raise records.no_job(job_id)

    async def page(
        self, owner: str, limit: int, cursor: str | None
    ) -> tuple[list[Record], str | None]:
        """Newest first, with the cursor of the next page. New jobs never shift a later page."""
        with reaching_redis():
            found = await self.redis.zrevrangebylex(
                records.listing_key(owner), f"({cursor}" if cursor else "+", "-", 0, limit + 1
            )
            entries = [entry.decode() for entry in found[:limit]]
            keys = [records.record_key(entry.partition("-")[2]) for entry in entries]
            texts = await self.redis.mget(keys) if keys else []
            page = [await self._placed(Record.read(text)) for text in texts if text]
        return page, entries[-1] if len(found) > limit else None

    async def preview(self, job_id: str) -> bytes | None:
        with reaching_redis():
            return await self.redis.get(records.preview_key(job_id))

    async def changes(self) -> AsyncIterator[str]:
        """The id of each job as it changes."""
        with reaching_redis():
            async with self.redis.pubsub(ignore_subscribe_messages=True) as channel:
                await channel.subscribe(records.CHANGES)
                while True:
                    if message := await channel.get_message(timeout=LISTEN_SECONDS):
                        yield message["data"].decode()

    async def _placed(self, record: Record) -> Record:
        if record.job.status == "queued":
            ahead = await self.redis.zrank(records.WAITING, record.job.id)
            record.job.queue_position = (ahead or 0) + 1  # it may have just been claimed
        return record
