//! What every format says of a gate, and of the models that could not be used.

use super::Judgement;
use crate::base::text::{counted, joined};
use crate::outcome::{Excuse, Mended, Tally};

impl Judgement<'_> {
    /// Whether the gate is passed, and then a sentence for each mended finding and each unusable input.
    pub(super) fn notes(&self) -> Vec<String> {
        let tally = self.tally.iter();
        let head = tally.clone().map(|own| own.headline(self.errors.len()));
        let mended = tally.flat_map(|own| &own.mended).map(|own| format!("Mended: {own}."));
        let errors = self.errors.iter().map(|own| format!("Cannot be used: {own}."));
        head.chain(mended).chain(errors).collect()
    }
}

impl Tally {
    fn headline(&self, errors: usize) -> String {
        let Self { new, known, waived, mended, recorded, passes, .. } = self;
        let others = [(*known, "known"), (*waived, "waived"), (mended.len(), "mended")];
        let others = others.into_iter().filter(|(count, _)| *count > 0);
        let others = others.map(|(count, word)| format!("{count} {word}"));
        if let Some(file) = recorded {
            let others = others.skip(usize::from(*known > 0));
            let counts = joined([counted(known, "known finding")].into_iter().chain(others), ", ");
            return format!("The baseline is written to {file}: {counts}.");
        }
        let unusable = (errors > 0).then(|| format!("{} in the input", counted(errors, "error")));
        let counts = [counted(new, "new finding")].into_iter().chain(others).chain(unusable);
        let hint =
            if mended.is_empty() { "" } else { " `--update-baseline` forgets what is mended." };
        let result = if *passes { "passes" } else { "fails" };
        format!("The gate {result}: {}.{hint}", joined(counts, ", "))
    }
}

impl std::fmt::Display for Mended {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "`{}`", self.code)?;
        for (word, text) in [("at", &self.element), ("in", &self.within)] {
            if !text.is_empty() {
                write!(f, " {word} `{}`", text.replace('`', "'"))?;
            }
        }
        write!(f, " of {}", self.model)?;
        if self.about.is_empty() { Ok(()) } else { write!(f, " ({})", self.about) }
    }
}

impl Excuse {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Known => "known",
            Self::Waived(_) => "waived",
        }
    }

    pub(super) fn reason(&self) -> &str {
        match self {
            Self::Known => "it is in the baseline",
            Self::Waived(reason) => reason,
        }
    }
}
