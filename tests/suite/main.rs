//! Every test but the file-driven cases, in one binary so that it is linked once.
#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod boxes;
mod browser;
mod command_line;
mod data;
mod docs;
mod exhaustive;
mod import;
mod projects;
mod random_diagrams;
mod reports;
mod saved_files;
mod snapshots;
mod terms;
mod test_cases;
mod uml;
