"""What the steps and the table operations share as they write their pandas for "Show the code"."""
