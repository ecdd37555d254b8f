//! Views of a class's grades.
