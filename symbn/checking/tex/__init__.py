"""Reading the mathematics in LaTeX and Markdown."""
