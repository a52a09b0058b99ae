"""One owner's whole work as a single file: a ZIP of JSON, Parquet and plain arrays, never a pickle."""

from analytics.workspace.archive.contents import MANIFEST, MY_REPORT, SUFFIX
from analytics.workspace.archive.opening import open_archive
from analytics.workspace.archive.saving import save_archive

__all__ = ["MANIFEST", "MY_REPORT", "SUFFIX", "open_archive", "save_archive"]
