"""Finds delegation keywords and ranks the provisions that answer them."""
