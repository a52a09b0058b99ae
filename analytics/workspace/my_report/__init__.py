"""My report: snapshots of cards, with the owner's own headings and paragraphs between them."""
