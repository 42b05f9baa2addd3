"""Dense retrieval: a keyword and its target as nearby vectors."""
