//! The reference node.
