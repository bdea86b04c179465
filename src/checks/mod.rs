//! Checks of the whole engine that need its private parts.

#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(test)]
mod saved;
#[cfg(test)]
mod strength;
