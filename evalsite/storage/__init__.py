"""The database, the caches on disk, and pictures in S3."""
