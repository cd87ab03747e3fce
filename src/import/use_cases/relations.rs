//! Precedence and inclusion between the use cases of a set, and what they must satisfy.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::base::limits::{CALL_DEPTH, NODES_WITH_CALLS};
use crate::base::text::quoted;
use crate::base::{Diagnostic, Id, Table};
use crate::model::use_case::{CaseId, UseCases};

/// The line on which one use case first names another.
type Lines = IndexMap<(CaseId, CaseId), Option<usize>, FxBuildHasher>;

#[derive(Default)]
pub struct Relations {
    preceding: Lines,
    including: Lines,
    /// Once for each step that includes it.
    included: Table<CaseId, Vec<CaseId>>,
}

impl Relations {
    pub fn add_case(&mut self) {
        self.included.push(Vec::new());
    }

    /// Whether that is news.
    pub fn precedes(&mut self, earlier: CaseId, case: CaseId, line: Option<usize>) -> bool {
        let known = self.preceding.len();
        self.preceding.entry((case, earlier)).or_insert(line);
        self.preceding.len() > known
    }

    pub fn includes(&mut self, case: CaseId, other: CaseId, line: Option<usize>) {
        self.including.entry((case, other)).or_insert(line);
        self.included[case].push(other);
    }

    pub fn check(&self, set: &UseCases) -> Vec<Diagnostic> {
        let by_precedence = set.sorted(|case| &set.cases[case].preceding).map_err(|cycle| {
            in_cycle(set, &cycle, &self.preceding, "follows")
                .help("none of them could ever start, so take one `Preceding:` out")
        });
        let by_inclusion = set.sorted(|case| &self.included[case]).map_err(|cycle| {
            in_cycle(set, &cycle, &self.including, "includes")
                .help("take one `include` out; a `goto` can repeat steps")
        });
        match (by_precedence, by_inclusion) {
            (Ok(_), Ok(sorted)) => {
                self.too_large(set, &sorted).into_iter().chain(self.unprepared(set)).collect()
            }
            (first, second) => first.err().into_iter().chain(second.err()).collect(),
        }
    }

    /// The inclusions of a use case whose predecessors may not have run by then.
    fn unprepared(&self, set: &UseCases) -> Vec<Diagnostic> {
        let (mut errors, mut predecessors) = (Vec::new(), None);
        for (&(case, other), &line) in &self.including {
            if set.cases[other].preceding.is_empty() {
                continue;
            }
            let all = predecessors.get_or_insert_with(|| set.predecessors());
            let lacking = all[other].difference(&all[case]).filter(|&at| at != case.index());
            let lacking: Vec<_> =
                lacking.take(8).map(|at| &set.cases[CaseId::new(at)].id).collect();
            if !lacking.is_empty() {
                let (own, other, lacking) =
                    (&set.cases[case], &set.cases[other].id, quoted(lacking));
                let message = format!(
                    "`{}` includes `{other}`, which must follow {lacking}, and does not do so itself",
                    own.id
                );
                let help = format!("add {lacking} to the `Preceding:` line of `{}`", own.id);
                errors.push(Diagnostic::new(message).in_file(&own.file).on_line(line).help(help));
            }
        }
        errors
    }

    /// In `sorted`, each use case comes after those that it includes.
    fn too_large(&self, set: &UseCases, sorted: &[CaseId]) -> Option<Diagnostic> {
        let mut sizes = Table::filled(set.cases.len(), 0_usize);
        let mut depths = sizes.clone();
        set.steps.rows().for_each(|step| sizes[step.case] += 1);
        for &case in sorted {
            for &other in &self.included[case] {
                sizes[case] = sizes[case].saturating_add(sizes[other]);
                depths[case] = depths[case].max(depths[other] + 1);
            }
            let excess = if depths[case] > CALL_DEPTH {
                format!("{CALL_DEPTH} levels of inclusion")
            } else if sizes[case] > NODES_WITH_CALLS {
                format!("{NODES_WITH_CALLS} steps, with those that it includes")
            } else {
                continue;
            };
            let own = &set.cases[case];
            let error =
                Diagnostic::new(format!("`{}` has more than the limit of {excess}", own.id));
            let help = "split it into use cases that follow each other";
            return Some(error.in_file(&own.file).on_line(own.line).help(help));
        }
        None
    }
}

fn in_cycle(set: &UseCases, cycle: &[CaseId], lines: &Lines, verb: &str) -> Diagnostic {
    let Some((&first, others)) = cycle.split_first() else { return Diagnostic::default() };
    let own = &set.cases[first];
    let mut message = format!("`{}` {verb} itself", own.id);
    if !others.is_empty() {
        let others = quoted(others.iter().map(|&case| &set.cases[case].id));
        message += &format!(", in a cycle through {others}");
    }
    let line = lines.get(&(first, *others.first().unwrap_or(&first))).copied().flatten();
    Diagnostic::new(message).in_file(&own.file).on_line(line.or(own.line))
}
