//! The scenario player.
