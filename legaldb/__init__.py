"""What the texts say: laws, their dated versions, provisions, citations and search."""
