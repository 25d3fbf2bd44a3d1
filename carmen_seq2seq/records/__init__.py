"""Records: the file formats that hold them, and the shapes that tweets come in."""
