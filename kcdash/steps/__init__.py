"""One class for each step of the job. Each joins the store to the package that does the work."""
