"""Jobs: their records and queue in Redis, the workers' leases on them, and their files."""
