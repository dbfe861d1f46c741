"""The store in an S3-compatible bucket. The endpoint and the keys are AWS's usual settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from mind2matter.errors import UnavailableError
from mind2matter.jobs.store import file_gone

try:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError
except ImportError as error:
    advice = "MIND2MATTER_STORE_URL needs boto3: run pip install '.[s3]' in the clone"
    raise UnavailableError("no_boto3", advice) from error

CONFIG = Config(
    connect_timeout=2,
    read_timeout=15,
    retries={"mode": "standard", "total_max_attempts": 2},  # the queue retries for longer
    max_pool_connections=40,
    # Many compatible stores refuse the checksum trailers that AWS's own takes.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class BucketStore:
    def __init__(self, url: str) -> None:
        self.url = url
        self.bucket, _, prefix = url.removeprefix("s3://").partition("/")
        self.prefix = f"{prefix.strip('/')}/".lstrip("/")
        with self._reaching():
            self.s3 = boto3.Session().client("s3", config=CONFIG)

    def put(self, name: str, content: BinaryIO) -> None:
        with self._reaching():
            self.s3.put_object(Bucket=self.bucket, Key=self.prefix + name, Body=content)

    def fetch(self, name: str, byte_range: str | None = None) -> dict[str, Any]:
        """S3's reply, whose `Body` is a stream. A range that does not fit gives the whole file."""
        part = {"Range": byte_range} if byte_range else {}
        with self._reaching():
            try:
                return self.s3.get_object(Bucket=self.bucket, Key=self.prefix + name, **part)
            except self.s3.exceptions.NoSuchKey:
                raise file_gone(name) from None
            except ClientError as error:
                if byte_range and error.response["Error"]["Code"] == "InvalidRange":
                    return self.fetch(name)
                raise

    def read(self, name: str) -> bytes:
        with self._reaching():
            return self.fetch(name)["Body"].read()

    def remove(self, folder: str) -> None:
        pages = self.s3.get_paginator("list_objects_v2")
        with self._reaching():
            for page in pages.paginate(Bucket=self.bucket, Prefix=f"{self.prefix}{folder}/"):
                for entry in page.get("Contents", []):
                    self.s3.delete_object(Bucket=self.bucket, Key=entry["Key"])

    def check(self) -> str:
        with self._reaching():
            self.s3.head_bucket(Bucket=self.bucket)
        return f"{self.url} answers"

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError) as error:
            raise UnavailableError(
                "store_failed",
                f"cannot use {self.url} ({error}): start it, or correct MIND2MATTER_STORE_URL, "
                "AWS_ENDPOINT_URL and the AWS keys",
            ) from error
