//! Results as text for people and for programs. Nothing is decided here.

pub mod csv;
pub mod json;
mod replay;
pub mod text;

pub use replay::Invocation;

use crate::model::{Activity, Model};
use crate::net::Notes;

/// What `inspect` shows: the model, and how the texts of its activities were understood.
pub struct Inspection<'a> {
    pub model: &'a Model,
    pub activities: Vec<(&'a Activity, Notes)>,
}
