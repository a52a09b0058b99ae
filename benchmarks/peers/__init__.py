"""What runs a peer in a process of its own."""
