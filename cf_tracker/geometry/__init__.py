"""The camera model, and the direction and range of a target that it sees."""
