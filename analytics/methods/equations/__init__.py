"""Models made of linear equations, and the classes that they predict."""
