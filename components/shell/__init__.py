"""The frame round every page: navigation, tabs, progress, uploads and downloads."""
