"""Run the services, Redis and workers on one machine."""
