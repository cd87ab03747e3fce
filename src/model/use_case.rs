//! A set of use cases: their texts, and the points through which a run of each passes.

use fixedbitset::FixedBitSet;

use super::Unread;
use crate::base::{Diagnostic, Id, Table, id};

id!(CaseId);
id!(StepId);
id!(BranchId);
id!(PointId);
id!(MarkId);
id!(AmbiguityId);

/// INVARIANT: neither precedence nor inclusion has a cycle. With `errors`, there is no use case.
#[derive(Clone, Debug, Default)]
pub struct UseCases {
    /// That of the folder or the file.
    pub name: String,
    pub cases: Table<CaseId, UseCase>,
    pub steps: Table<StepId, Step>,
    pub branches: Table<BranchId, Branch>,
    pub points: Table<PointId, Point>,
    /// Their names, in lower case.
    pub marks: Table<MarkId, String>,
    pub ambiguities: Table<AmbiguityId, Ambiguity>,
    /// Wrong labels and the like, which have one likely meaning.
    pub warnings: Vec<Diagnostic>,
    /// Why the use cases of a model file cannot be used. Its diagrams still can.
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct UseCase {
    /// What the user calls it: `UC4`, or its name if it has no number. It is its activity's id too.
    pub id: String,
    pub name: String,
    pub file: String,
    pub line: Option<usize>,
    pub is_primary: bool,
    pub preceding: Vec<CaseId>,
    pub entry: PointId,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// Such as `UC4.2a1`, and unique in the set. It is the id of its node in the activity too.
    pub id: String,
    pub case: CaseId,
    /// On one line, without its annotations.
    pub text: String,
    pub line: Option<usize>,
    /// The temporal tags, each as its name and its subject, in lower case.
    pub tags: Vec<(String, String)>,
    /// The marks that it sets or clears. They change before the included use case runs.
    pub marks: Vec<(MarkId, bool)>,
    pub include: Option<CaseId>,
}

/// A variation or an extension.
#[derive(Clone, Debug)]
pub struct Branch {
    /// Such as `UC4.2a`, and unique in the set.
    pub id: String,
    /// The prose that says when it is taken.
    pub condition: String,
    pub line: Option<usize>,
}

/// Each belongs to one use case. INVARIANT: every cycle of points passes a step.
#[derive(Clone, Debug)]
pub enum Point {
    /// The step happens, with the use case that it includes, and the run goes on at the point.
    Step(StepId, PointId),
    /// A true guard shuts the ways without one. The way that takes no branch is the first.
    /// INVARIANT: under each reading, there is a way without a guard.
    Choice(Vec<Way>),
    End,
    /// It returns to the includer. Without one, it ends the whole run.
    Abort,
}

#[derive(Clone, Debug)]
pub struct Way {
    pub to: PointId,
    pub branch: Option<BranchId>,
    pub guard: Option<Guard>,
    /// The way is there only under this reading.
    pub reading: Option<(AmbiguityId, bool)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    Mark(MarkId),
    Not(Box<Guard>),
    All(Vec<Guard>),
    Any(Vec<Guard>),
}

/// Something that the file leaves open, and under both readings of which a verdict must hold.
#[derive(Clone, Debug)]
pub struct Ambiguity {
    pub case: CaseId,
    /// The id of the branch or the use case that it is about.
    pub element: String,
    pub line: Option<usize>,
    /// For `false` and for `true`, as clauses: "branch `UC4.2a` follows its step".
    pub readings: [String; 2],
    /// How to settle it.
    pub help: String,
}

impl UseCases {
    /// The use case that has the `id`, or that has an element with it.
    pub fn case_of(&self, id: &str) -> Option<CaseId> {
        let has = |own: &UseCase| {
            id.strip_prefix(&own.id).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let cases = self.cases.iter().filter(|(_, own)| has(own));
        cases.max_by_key(|(_, own)| own.id.len()).map(|(case, _)| case)
    }

    /// For each use case, all that must have run before it, however remote.
    pub fn predecessors(&self) -> Table<CaseId, FixedBitSet> {
        let mut all = Table::filled(self.cases.len(), FixedBitSet::new());
        for case in self.sorted(|case| &self.cases[case].preceding).unwrap_or_default() {
            let mut own = FixedBitSet::with_capacity(self.cases.len());
            for &earlier in &self.cases[case].preceding {
                own.insert(earlier.index());
                own.union_with(&all[earlier]);
            }
            all[case] = own;
        }
        all
    }

    /// The use cases, each after those that it `needs`; or else a cycle, in which each needs the next.
    pub fn sorted<'n>(
        &self,
        needs: impl Fn(CaseId) -> &'n [CaseId],
    ) -> Result<Vec<CaseId>, Vec<CaseId>> {
        let mut is_seen = Table::filled(self.cases.len(), false);
        let (mut is_done, mut sorted) = (is_seen.clone(), Vec::new());
        for root in self.cases.ids() {
            if std::mem::replace(&mut is_seen[root], true) {
                continue;
            }
            let mut path = vec![(root, needs(root).iter())];
            while let Some((case, rest)) = path.last_mut() {
                match rest.next() {
                    None => {
                        is_done[*case] = true;
                        sorted.push(*case);
                        path.pop();
                    }
                    Some(&next) if is_done[next] => {}
                    Some(&next) if is_seen[next] => {
                        let cases = path.iter().map(|(case, _)| *case);
                        return Err(cases.skip_while(|&case| case != next).collect());
                    }
                    Some(&next) => {
                        is_seen[next] = true;
                        path.push((next, needs(next).iter()));
                    }
                }
            }
        }
        Ok(sorted)
    }
}

impl Point {
    /// The points of the same use case that may come next.
    pub fn next(&self) -> impl Iterator<Item = PointId> {
        let (only, ways) = match self {
            Self::Step(_, next) => (Some(*next), [].as_slice()),
            Self::Choice(ways) => (None, ways.as_slice()),
            Self::End | Self::Abort => (None, [].as_slice()),
        };
        only.into_iter().chain(ways.iter().map(|way| way.to))
    }
}

impl Guard {
    pub fn marks(&self) -> Vec<MarkId> {
        match self {
            Self::Mark(mark) => vec![*mark],
            Self::Not(inner) => inner.marks(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::marks).collect(),
        }
    }
}
