//! A set of use cases, and a run through it.

use anstyle::Style;
use petgraph::graph::EdgeReference;
use petgraph::visit::EdgeRef;
use textwrap::core::display_width;

use super::inspection::in_words;
use super::page::{BOLD, Page, or_dash, severity_style};
use crate::base::text::{counted, joined, shortened};
use crate::logic::OrderedSet;
use crate::model::use_case::{Branch, BranchId, CaseId, UseCases};
use crate::model::{Activity, Flow, NodeIndex, NodeKind};
use crate::outcome::{Counterexample, Finding, Severity};
use crate::report::Understanding;
use crate::report::use_cases::{
    Passage, annotations, blame, guard, includes, label, step_text, story, title,
};

/// A longer id pushes only its own text aside.
const WIDEST_ID: usize = 24;

impl Page {
    /// The steps of `run` under the use cases that they are made for.
    pub(super) fn story(&mut self, set: &UseCases, run: &Counterexample, finding: &Finding) {
        let ids = run.steps.iter().map(|step| display_width(&step.node));
        let width = ids.filter(|&width| width <= WIDEST_ID).max().unwrap_or(6);
        let hang = width + 8;
        let row = |page: &mut Self, style: Style, sign: char, id: &str, text: &str| {
            if display_width(id) > width {
                page.styled(style, &format!("    {sign} "), 6, id);
                return page.styled(style, &" ".repeat(hang), hang, text);
            }
            let padding = " ".repeat(width - display_width(id));
            page.styled(style, &format!("    {sign} {id}{padding}  "), hang, text);
        };
        self.gap();
        for passage in story(set, run, finding) {
            match &passage {
                Passage::Start(title) => self.styled(BOLD, "  ", 4, title),
                Passage::Others(_) => self.styled(Style::new(), "  ... ", 6, &passage.gap()),
                Passage::Plain(_) => row(self, Style::new(), ' ', "...", &passage.gap()),
                Passage::Step(step, is_blamed) => {
                    if run.repeats_from == Some(step.number) {
                        row(
                            self,
                            Style::new(),
                            ' ',
                            "",
                            "(from here on, the run repeats for ever)",
                        );
                    }
                    if let Some((id, condition)) = &step.branch {
                        row(self, Style::new(), ' ', id, &format!("[{condition}]"));
                    }
                    if *is_blamed {
                        let style = severity_style(finding.severity);
                        row(self, style, '>', &step.node, &step_text(step));
                        let lead = format!("{}^ {}", " ".repeat(hang), blame(finding));
                        self.styled(style, &lead, hang, "");
                    } else {
                        row(self, Style::new(), ' ', &step.node, &step_text(step));
                    }
                }
            }
        }
        self.gap();
    }

    /// What `inspect` says of one use case: its steps and branches, in the order of its text.
    pub(super) fn use_case(&mut self, set: &UseCases, activity: &Activity, notes: &Understanding) {
        let Some(case) = activity.use_case.map(|case| &set.cases[case]) else { return };
        self.heading(&format!("Use case `{}`", title(case)));
        self.line(&format!(
            "  {}{}",
            case.file,
            case.line.map(|line| format!(":{line}")).unwrap_or_default()
        ));
        let graph = &activity.graph;
        let reading = |id: &str| in_words(notes.readings.get(id));
        // The ids of the steps that may come after `node`, past its call and its choices.
        let after = |node: NodeIndex| {
            let (mut found, mut pending) = (Vec::new(), OrderedSet::from_iter([node]));
            let mut at = 0;
            while let Some(&from) = pending.get_index(at) {
                let mut flows: Vec<_> = graph.edges(from).collect();
                flows.reverse();
                for flow in flows {
                    let next = &graph[flow.target()];
                    match next.kind {
                        NodeKind::ActivityFinal => found.push(activity.label(flow.target())),
                        NodeKind::Action => found.push(label(&next.id, case).to_owned()),
                        _ => drop(pending.insert(flow.target())),
                    }
                }
                at += 1;
            }
            joined(OrderedSet::from_iter(found), ", ")
        };
        let steps = graph.node_indices().filter_map(|node| Some((graph[node].step?, node)));
        let mut steps: Vec<_> = steps.collect();
        steps.sort_unstable();
        let ways = graph
            .edge_references()
            .filter_map(|flow| Some((flow.weight().way.as_ref()?.branch?, flow)));
        let mut branches: std::collections::BTreeMap<_, _> = ways.collect();
        let branch_row = |(branch, flow): (BranchId, EdgeReference<Flow>)| {
            let own = flow.weight().way.as_ref().and_then(|way| way.guard.as_ref());
            let own = own.map(|own| format!(" #guard:{}", guard(set, own))).unwrap_or_default();
            let Branch { id, condition, .. } = &set.branches[branch];
            let text = format!("[{condition}]{own}");
            [label(id, case).to_owned(), text, reading(&flow.weight().id), String::new()]
        };
        let mut rows = Vec::new();
        for (step, node) in steps {
            let starts_here = |branch: &BranchId, flow: &mut EdgeReference<Flow>| {
                flow.target() == node && graph[node].id.starts_with(&set.branches[*branch].id)
            };
            rows.extend(branches.extract_if(.., starts_here).map(branch_row));
            let step = &set.steps[step];
            let include = step.include.map(|own| format!(" #include:{}", set.cases[own].id));
            let text =
                format!("{}{}{}", step.text, annotations(set, step), include.unwrap_or_default());
            rows.push([label(&step.id, case).to_owned(), text, reading(&step.id), after(node)]);
        }
        rows.extend(branches.into_iter().map(branch_row));
        self.gap();
        self.table(["Step", "Text", "Read as", "Then"], &[1, 2, 3], rows);
        self.understanding(notes);
    }

    /// What `inspect` says of the set as a whole.
    pub(super) fn use_cases(&mut self, set: &UseCases) {
        self.heading(&format!("Use cases `{}`", set.name));
        if !set.cases.is_empty() {
            let counts = [
                counted(set.cases.len(), "use case"),
                counted(set.steps.len(), "step"),
                counted(set.branches.len(), "branch"),
            ];
            self.line(&format!("  {}", counts.join(", ")));
            let included = includes(set);
            let listed = |ids: &mut dyn Iterator<Item = &CaseId>| {
                or_dash(joined(ids.map(|&id| &set.cases[id].id), ", "))
            };
            let rows = set.cases.iter().map(|(id, case)| {
                [
                    title(case),
                    if case.is_primary { "yes" } else { "no" }.to_owned(),
                    listed(&mut case.preceding.iter()),
                    listed(&mut included[id].iter()),
                ]
            });
            self.gap();
            self.table(["Use case", "Primary", "Preceding", "Includes"], &[0, 2, 3], rows);
        }
        if !set.marks.is_empty() {
            self.gap();
            self.field("marks", &shortened(&joined(set.marks.rows(), ", "), 2_000));
        }
        let errors = set.errors.iter().map(|own| (Severity::Error, own));
        for (severity, own) in errors.chain(set.warnings.iter().map(|own| (Severity::Warning, own)))
        {
            self.gap();
            self.styled(severity_style(severity), severity.name(), 2, &format!(": {own}"));
            own.help.iter().for_each(|help| self.field("help", help));
        }
        if !set.ambiguities.is_empty() {
            self.heading("Left open, so that a verdict must hold both ways");
            for own in set.ambiguities.rows() {
                self.bullet(&own.readings.join(", or "));
            }
        }
    }
}
