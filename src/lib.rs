//! Pathproof proves that a SysML activity diagram meets its SOFL specification, or shows the inputs
//! and the path on which it does not.
//!
//! Each module uses only those above it in this list.

pub mod base;

pub mod logic;

pub mod sofl;

pub mod model;

pub mod import;

pub mod outcome;

pub mod net;

pub mod exec;

pub mod paths;

pub mod solver;

pub mod explore;

pub mod verify;

pub mod report;

pub mod cli;
