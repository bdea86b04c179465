//! From a file's JSON to its cases: layouts, names, references and edits.

mod case;
mod find;
pub(crate) mod layout;
mod names;
mod plan;
mod recognise;
pub(crate) mod resolve;
mod saved;
#[cfg(feature = "cli")]
pub(crate) mod unclaimed;

pub(crate) use self::{
    case::{Case, Content, Extent, NoRequest, Place, Slot, nearest_case},
    plan::{Hashing, Plan, VectorFile},
    recognise::Layouts,
    saved::SavedCase,
};
