"""What an editor shows of a pass dump as a whole. Inside a section, the features of any module serve."""
