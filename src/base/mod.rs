//! What every stage uses: errors, limits, files, text and threads.

mod error;
pub(crate) mod files;
pub mod interrupt;
pub mod limits;
pub mod parallel;
mod setting;
pub mod text;

pub use self::error::{Location, SetupError, SetupErrorKind};
pub(crate) use self::{
    error::FileError,
    setting::{Seconds, TextOr, TextOrList},
};
