"""Tables, figures and widgets for the chapters."""
