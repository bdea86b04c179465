//! Tools for those who write vectors.
