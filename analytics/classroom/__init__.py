"""Classes, what a teacher sees of them, and challenges."""
