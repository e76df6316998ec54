"""Other tools' files and networks, in and out."""
