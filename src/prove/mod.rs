//! The method: matching, obligations, loops and sampling.

pub(crate) mod activity;
pub(crate) mod by_path;
pub(crate) mod contract;
pub(crate) mod examples;
pub(crate) mod faults;
pub(crate) mod loops;
pub(crate) mod matching;
pub(crate) mod merge_facts;
mod needless;
mod options;
pub(crate) mod rows;
pub(crate) mod sampling;
pub(crate) mod session;
pub(crate) mod unexplained;
mod unsampled;
pub(crate) mod verdict;
pub(crate) mod warnings;

pub use options::{Method, Options, Progress, Shortcuts};
