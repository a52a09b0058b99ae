"""Operations that make a new table from others: summarise, join, append, pivot and unpivot."""
