//! Pathproof proves that a SysML activity diagram meets its SOFL specification, or shows the inputs
//! and the path on which it does not.
//!
//! ```
//! use pathproof::{Inputs, Options, Verdict};
//!
//! let model = std::fs::read("diagrams/cash_withdraw_faulty.xml")?;
//! let specification = std::fs::read("specs/cash_withdraw.sofl")?;
//! let inputs = Inputs {
//!     model: ("withdraw.xml", &model),
//!     specification: ("withdraw.sofl", &specification),
//!     glossary: None,
//! };
//! let report = inputs.verify(&Options::default()).map_err(|errors| errors[0].clone())?;
//!
//! assert_eq!(report.verdict(), Verdict::Violated);
//! let run = report.findings().find_map(|finding| finding.counterexample.as_ref()).unwrap();
//! assert_eq!(run.initial.to_string(), "c = 1, b = 1, p = false");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each layer uses only those above it. They are public for the tests, and may change in any release.
#[doc(hidden)]
pub mod base;

#[doc(hidden)]
pub mod logic;

#[doc(hidden)]
pub mod sofl;

#[doc(hidden)]
pub mod model;

#[doc(hidden)]
pub mod import;

pub mod outcome;

#[doc(hidden)]
pub mod program;

#[doc(hidden)]
pub mod system;

#[doc(hidden)]
pub mod exec;

#[doc(hidden)]
pub mod paths;

#[doc(hidden)]
pub mod solver;

#[doc(hidden)]
pub mod symbolic;

#[doc(hidden)]
pub mod explore;

mod witness;

#[doc(hidden)]
pub mod prove;

#[doc(hidden)]
pub mod commands;

#[doc(hidden)]
pub mod report;

#[doc(hidden)]
pub mod cli;

pub use base::Diagnostic;
pub use logic::Value;
pub use outcome::{Code, Finding, Outcome, Report, Verdict};
pub use prove::{Method, Options};

/// The files to verify, each as its name for messages and its content.
#[derive(Clone, Copy, Debug)]
pub struct Inputs<'a> {
    pub model: (&'a str, &'a [u8]),
    pub specification: (&'a str, &'a [u8]),
    pub glossary: Option<(&'a str, &'a [u8])>,
}

impl Inputs<'_> {
    /// Verifies each process against the activity of its name. A failed proof is a [`Report`] too;
    /// the errors are for input that cannot be used.
    pub fn verify(&self, options: &Options) -> Result<Report, Vec<Diagnostic>> {
        let text = |(name, bytes)| base::Source::decode(name, bytes);
        let model = import::read_model(self.model.0, self.model.1)?;
        let specification = sofl::Specification::parse(&text(self.specification)?);
        let glossary = self
            .glossary
            .map(|file| program::Glossary::parse(&text(file)?))
            .transpose()?
            .unwrap_or_default();
        let context = program::Context::new(
            &model,
            &glossary,
            Some(&specification),
            program::Unguarded::default(),
        );
        commands::verify(context, &commands::Selection::default(), options)
    }
}
