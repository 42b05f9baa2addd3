"""What people decide: the queue, decisions, gold, pages, API and background jobs."""
