"""Turns free text into inputs, and shows what its words say."""
