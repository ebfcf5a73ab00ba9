"""Outside formats: one file or folder for each."""
