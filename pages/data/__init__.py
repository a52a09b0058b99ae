"""The Data page: files, fields and the partition."""
