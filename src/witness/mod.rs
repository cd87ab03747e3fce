//! Values and runs that show a fault: drawing them, making them small, and saying what is to blame.

pub(crate) mod blame;
pub(crate) mod generator;
pub(crate) mod hurry;
pub(crate) mod replay;
pub(crate) mod scenario;
pub(crate) mod shrink;
mod values;
