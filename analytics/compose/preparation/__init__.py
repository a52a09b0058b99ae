"""From a Run's raw rows to the coded rows that a method sees."""
