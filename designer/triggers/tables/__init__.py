"""Read a CSV or XLSX file as one input per row. What could be read in two ways is asked, never guessed."""
