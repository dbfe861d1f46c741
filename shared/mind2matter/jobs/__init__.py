"""Jobs: their records and queue in Redis, and their files in a folder."""
