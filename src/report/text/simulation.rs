//! The run of a system of machines, and the menu that makes one.

use super::page::{Page, or_dash};
use crate::base::text::counted;
use crate::outcome::{Simulated, Standing, Verdict};
use crate::report::Detail;
use crate::report::chart::{Chart, told};

pub fn simulation(report: &Simulated, command: Option<&[String]>, detail: Detail) -> String {
    let (mut page, run) = (Page::showing(detail), &report.run);
    page.heading(&format!("Run of `{}`", report.system));
    page.given(run);
    let blamed: Vec<String> = report.findings.iter().flat_map(|own| own.nodes.clone()).collect();
    if let Some(chart) = Chart::of(run, &blamed, detail) {
        page.chart(&chart, [usize::MAX, 0]);
    }
    page.last_values("ends with", run, usize::MAX);
    command.into_iter().for_each(|words| page.command("replay", words));
    page.standings(&report.standings);
    report.findings.iter().for_each(|finding| page.finding(finding, None));
    page.gap();
    let steps = counted(run.steps.len(), "step");
    let claim = match report.verdict {
        Some(Verdict::Violated) => format!("this run of {steps} goes wrong"),
        Some(_) => "the run cannot be judged".to_owned(),
        None if report.offers.is_empty() => format!("after {steps}, nothing more can happen"),
        None => format!("after {steps}, the run can go on; only `check` tells where it leads"),
    };
    page.run_verdict(report.verdict, &claim);
    page.finish()
}

/// The steps after the first `shown`, where the machines now are, and what may happen next.
pub fn menu(report: &Simulated, shown: usize, detail: Detail) -> String {
    let mut page = Page::default();
    for (step, name, turn) in report.run.turns().skip(shown) {
        page.field(
            &format!("{:>8}.", step.number),
            &format!("{name}: {}", told(step, turn, detail)),
        );
    }
    page.last_values("values", &report.run, 400);
    page.standings(&report.standings);
    report.findings.iter().for_each(|finding| page.finding(finding, None));
    page.gap();
    for (offer, number) in report.offers.iter().zip(1..) {
        page.styled(anstyle::Style::new(), &format!("  {number:>2}. "), 6, offer);
    }
    format!("\n{}", page.finish())
}

impl Page {
    fn standings(&mut self, standings: &[Standing]) {
        let row = |Standing { instance, states, queue }: &Standing| {
            [instance.clone(), states.join(", "), queue.join(", ")].map(or_dash)
        };
        if !standings.is_empty() {
            self.gap();
            self.table(["Machine", "Is in", "Its queue"], &[0, 1, 2], standings.iter().map(row));
        }
    }
}
