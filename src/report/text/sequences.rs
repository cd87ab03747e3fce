//! The sequences of events that `tests` gives for a system of machines.

use super::page::{Page, verdict_style};
use crate::base::text::{counted, joined};
use crate::outcome::{Cause, PathListing, Step, TestPath, Verdict};

fn row(step: &Step) -> Option<[String; 5]> {
    let turn = step.turn.as_ref()?;
    let event = match turn.cause {
        Cause::StartUp => "starts".to_owned(),
        Cause::Completion => "goes on".to_owned(),
        Cause::DoActivity => "does its activity".to_owned(),
        Cause::Message(_) => format!("takes {}", turn.event),
        Cause::Outside => format!("is given {}", turn.event),
        Cause::Time => format!("waits for {}", turn.event),
    };
    let effects = [turn.sent_in_words(), step.changes.to_string()];
    Some([
        step.number.to_string(),
        step.lane.clone().unwrap_or_default(),
        event,
        turn.states.join(", "),
        joined(effects.iter().filter(|own| !own.is_empty()), "; "),
    ])
}

impl Page {
    pub(super) fn sequences(&mut self, listing: &PathListing) {
        let name = &listing.activity.1;
        self.heading(&format!("Test sequences for `{name}`"));
        listing.tests.iter().enumerate().for_each(|(at, test)| self.sequence(at + 1, test));
        self.coverage(listing);
        if let Some(verdict) = listing.verdict.filter(|verdict| *verdict != Verdict::Proved) {
            let claim = match verdict {
                Verdict::Violated => "can go wrong",
                _ => "is not proved to be free of faults",
            };
            self.styled(verdict_style(verdict), verdict.name(), 2, &format!(": `{name}` {claim}"));
        }
    }

    fn sequence(&mut self, number: usize, test: &TestPath) {
        let Some(case) = &test.case else { return };
        let prose = if case.rests_on_prose { "; it depends on guards in prose" } else { "" };
        self.gap();
        self.line(&format!(
            "T{number} covers {}{prose}",
            counted(test.covers.len(), "new transition")
        ));
        if !case.inputs.is_empty() {
            self.field("given", &case.inputs.to_string());
        }
        self.gap();
        let header = ["Step", "Machine", "Event", "Then in", "Sends and values"];
        self.table(header, &[1, 2, 3, 4], test.steps.iter().filter_map(row));
        if let Some(fault) = &case.fault {
            self.field("fault", &format!("the last step fails ({fault})"));
        }
    }
}
