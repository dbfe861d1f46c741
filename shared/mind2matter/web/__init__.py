"""What every HTTP service shares: one error format, a limit on bodies and a health check."""

from mind2matter.web.service import create_service

__all__ = ["create_service"]
