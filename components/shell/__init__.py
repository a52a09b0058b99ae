"""The frame round every page: navigation, tabs, progress, and controls for files."""
