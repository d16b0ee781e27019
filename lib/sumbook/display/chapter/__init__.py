"""What a chapter needs in order to run: its parameters, and papermill to execute it."""
