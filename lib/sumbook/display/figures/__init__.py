"""Figures: pictures drawn with seaborn, and interactive ones drawn by book/_static/figures."""
