//! The method: matching, obligations, loops and sampling.

pub(crate) mod activity;
pub(crate) mod analysis;
pub(crate) mod by_path;
pub(crate) mod contract;
mod demands;
mod derivation;
mod discharge;
pub(crate) mod domains;
mod enumeration;
mod examples;
pub(crate) mod faults;
mod further;
pub(crate) mod loops;
pub(crate) mod matching;
pub(crate) mod merge_facts;
mod needless;
mod options;
pub(crate) mod parallel;
pub mod readings;
pub(crate) mod rows;
pub(crate) mod runs;
pub(crate) mod sampling;
mod status;
pub(crate) mod task;
pub(crate) mod unexplained;
mod unsampled;
pub(crate) mod verdict;
pub(crate) mod warnings;

pub use options::{Method, Options, Progress, Shortcuts};
