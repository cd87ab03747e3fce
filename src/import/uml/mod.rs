//! Standard UML 2 XMI. One reader serves every tool; comments name the tool behind each difference.

mod activities;
mod items;
mod nodes;

pub use items::Document;
