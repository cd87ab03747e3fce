//! Use cases, from FOAM's text or from Enterprise Architect's scenarios.

pub mod written;
