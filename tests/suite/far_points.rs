//! Geometry that lies far from the origin keeps its detail, or the format says that it could not.
