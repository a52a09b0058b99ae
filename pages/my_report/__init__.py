"""My report: its page, and the requests by which it is added to, edited and downloaded."""
