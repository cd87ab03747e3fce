//! Use cases, from FOAM's text or from Enterprise Architect's scenarios.

mod activity;
pub mod annotations;
mod link;
mod marks;
mod points;
mod relations;
mod siblings;
mod text;
pub mod written;

pub use activity::activities;
pub use annotations::guard;
pub use link::link;
pub use siblings::needed_by;
pub use text::is_use_case;

use crate::base::{Diagnostic, Source};
use crate::model::Model;

/// The model whose set, called `name`, has one use case from each of the `sources`.
pub fn read(name: &str, sources: &[Source]) -> Result<Model, Vec<Diagnostic>> {
    let (mut written, mut errors) = (Vec::new(), Vec::new());
    for source in sources {
        let (own, mistakes) = text::read(source);
        written.extend(own);
        errors.extend(mistakes);
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let set = link(name, written)?;
    Ok(Model {
        format: "FOAM use cases".to_owned(),
        activities: activities(&set),
        use_cases: Some(set),
        ..Model::default()
    })
}
