//! Use cases, from FOAM's text or from Enterprise Architect's scenarios.

mod activity;
pub mod written;

pub use activity::activities;
