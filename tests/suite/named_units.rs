//! A unit of length that the file names, and one that the caller does.
