"""The Python client: `Client(url).reconstruct(epochs).wait().save("out/")`."""

from mind2matter.client.clients import AsyncClient, Client
from mind2matter.client.remote_jobs import AsyncRemoteJob, RemoteJob

__all__ = ["AsyncClient", "AsyncRemoteJob", "Client", "RemoteJob"]
