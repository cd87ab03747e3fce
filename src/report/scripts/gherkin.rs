//! Test cases as a feature file. A few kinds of step serve all models.

use super::literal::{json, string};
use super::stimuli::{Signal, stimuli};
use super::{cases, gap, notes, plain, remarks};
use crate::base::text::joined;
use crate::outcome::{Kind, PathListing, TestCase, TestPath, Values, stops};

#[derive(Default)]
struct Feature {
    text: String,
    indent: usize,
    /// That of the last step, which the next one repeats as `And`.
    keyword: &'static str,
}

pub fn gherkin(listings: &[PathListing]) -> String {
    let mut feature = Feature::default();
    feature.line(
        0,
        "# Written by `pathproof tests`. Values are JSON, and a fraction may be written 1/3.",
    );
    let names = joined(listings.iter().map(|listing| plain(&listing.activity.1)), ", ");
    feature.line(0, &format!("Feature: {names}"));
    for listing in listings {
        // A file holds one feature.
        if listings.len() > 1 {
            feature.indent = 0;
            feature.line(0, "");
            feature.line(2, &format!("Rule: {}", plain(&listing.activity.1)));
            feature.indent = 2;
        }
        remarks(listing).iter().for_each(|remark| feature.line(2, &format!("# {remark}")));
        for (id, test, case) in cases(listing) {
            feature.line(0, "");
            notes(test, case).iter().for_each(|note| feature.line(2, &format!("# {note}")));
            let labels = test.path.iter().chain(&case.scenarios);
            feature.line(2, &format!("Scenario: {}", joined([&id].into_iter().chain(labels), " ")));
            feature.keyword = "";
            feature.values("Given", "is", &case.inputs);
            match listing.kind {
                Kind::Machines => feature.sequence(listing, test, case),
                _ => feature.case(listing, test, case),
            }
        }
    }
    feature.text
}

fn signal((name, arguments): Signal) -> String {
    let list = joined(arguments.iter().map(|own| json(Some(own))), ", ");
    if arguments.is_empty() { string(name) } else { format!("{} with [{list}]", string(name)) }
}

impl Feature {
    fn line(&mut self, indent: usize, text: &str) {
        let indent = if text.is_empty() { 0 } else { self.indent + indent };
        self.text.push_str(&format!("{:indent$}{text}\n", ""));
    }

    fn step(&mut self, keyword: &'static str, text: &str) {
        let repeats = std::mem::replace(&mut self.keyword, keyword) == keyword;
        self.line(4, &format!("{} {text}", if repeats { "And" } else { keyword }));
    }

    fn values(&mut self, keyword: &'static str, verb: &str, values: &Values) {
        for (name, value) in &values.0 {
            self.step(keyword, &format!("{} {verb} {}", string(name), json(value.as_ref())));
        }
    }

    fn case(&mut self, listing: &PathListing, test: &TestPath, case: &TestCase) {
        for value in &case.witness.inputs {
            self.step("Given", &format!("the next value that is read is {}", json(Some(value))));
        }
        if case.rests_on_prose || !case.witness.choices.is_empty() {
            let steps = stops(&test.steps, None);
            let steps = joined(steps.iter().map(|stop| string(stop)), ", ");
            self.step("Given", &format!("the run is steered along [{steps}]"));
        }
        self.step("When", &format!("{} is performed", string(&listing.activity.1)));
        self.values("Then", "should be", &case.expected.values);
        match &case.expected.condition {
            Some(condition) => {
                self.step("Then", &format!("the results should satisfy {}", string(condition)))
            }
            None if case.expected.values.is_empty() => self.step("Then", "any result is allowed"),
            None => {}
        }
        gap(listing).inspect(|gap| self.line(4, &format!("# not checked: {gap}")));
    }

    fn sequence(&mut self, listing: &PathListing, test: &TestPath, case: &TestCase) {
        let mut is_free = false;
        for stimulus in stimuli(test) {
            if let Some(why) = stimulus.freedom.filter(|_| !std::mem::replace(&mut is_free, true)) {
                self.line(4, &format!("# from here on this is one of several right runs: {why}"));
            }
            self.step(
                "When",
                &match stimulus.given {
                    None => format!("{} starts", string(&listing.activity.1)),
                    Some((machine, event)) if stimulus.is_time => {
                        format!("{} waits for {}", string(machine), signal(event))
                    }
                    Some((machine, event)) => {
                        format!("{} is given {}", string(machine), signal(event))
                    }
                },
            );
            if stimulus.fails {
                return self.step("Then", "the model should be mended, since it fails here");
            }
            for (machine, states) in &stimulus.states {
                let states = joined(states.iter().map(|state| string(state)), ", ");
                self.step("Then", &format!("{} should be in [{states}]", string(machine)));
            }
            for &sent in &stimulus.sent {
                self.step("Then", &format!("the system should have sent {}", signal(sent)));
            }
        }
        self.values("Then", "should be", &case.expected.values);
    }
}
