"""Running a chapter: its parameters, the runs that they ask for, and papermill to execute it."""
