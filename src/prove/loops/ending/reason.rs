//! An argument that a loop ends, and how it is put into words.

use super::clues::has_cases;
use super::farkas::Measure;
use super::pass::place;
use crate::base::text::{counted, joined};
use crate::logic::{Linear, Map, OrderedSet, Term, number, simplified_conjunction};
use crate::system::Net;

const MOST_LETTERS: usize = 240;
const LATE: &str = "in the end, ";

pub enum Reason {
    /// There is no such pass.
    Impossible,
    /// Only a few passes can follow each other.
    Brief,
    /// The first grows faster than the second. The reason is for when it is far ahead.
    Outgrows([Term; 2], Box<Reason>),
    /// These fall, each once the one before is below 0. The reason is for the other passes.
    Falls(Vec<Measure>, Box<Reason>),
    /// For when the condition holds, which it then does for good, and for when it does not.
    Cases(Term, Box<[Reason; 2]>),
    /// For so many passes taken as one.
    Over(usize, Box<Reason>),
}

/// Speaks of the moments at one head.
struct Speaker<'n> {
    net: &'n Net,
    here: Map<crate::logic::Var, Term>,
    /// The sums that were named.
    named: OrderedSet<String>,
    /// Whether a case had cases of its own.
    is_obscure: bool,
}

impl Reason {
    /// For the loop whose head has this position among those of the pass.
    pub fn describe(&self, net: &Net, head: usize) -> String {
        let here = Map::from_iter([(place(), Term::int(head as i64))]);
        let mut speaker = Speaker { net, here, named: OrderedSet::default(), is_obscure: false };
        match speaker.reason(self) {
            Some(text) if text.len() <= MOST_LETTERS && !speaker.is_obscure => text,
            _ if speaker.named.is_empty() => {
                "it goes through a few cases, and stays in none for ever".to_owned()
            }
            _ => format!(
                "it goes through several cases, and in each a number falls, such as {}",
                joined(speaker.named.iter().take(3), " or ")
            ),
        }
    }
}

impl Speaker<'_> {
    fn reason(&mut self, reason: &Reason) -> Option<String> {
        match reason {
            Reason::Impossible => None,
            Reason::Brief => Some("only a few passes can follow each other".to_owned()),
            Reason::Outgrows([large, small], rest) => {
                let own = format!("{} outgrows {}", self.net.show(large), self.net.show(small));
                Some(joined([own].into_iter().chain(self.reason(rest)), ", and then "))
            }
            Reason::Over(passes, reason) => {
                Some(format!("over {}, {}", counted(passes, "pass"), self.reason(reason)?))
            }
            Reason::Falls(phases, rest) => {
                let phases: Vec<String> =
                    phases.iter().filter_map(|own| self.measure(own)).collect();
                let own = phases.split_first().map(|(first, later)| match later {
                    [] => format!("{first} falls"),
                    _ => format!(
                        "{first} falls, and in the end so does {}",
                        joined(later, ", then ")
                    ),
                });
                let parts: Vec<String> = own.into_iter().chain(self.reason(rest)).collect();
                (!parts.is_empty()).then(|| joined(parts, ", or else "))
            }
            Reason::Cases(case, parts) => {
                let ([inside, outside], case) = (&**parts, case.substitute(&self.here));
                if case.as_value().is_some() {
                    return self.reason(if case.is(true) { inside } else { outside });
                }
                let bracketed =
                    |text: String| if text.contains(';') { format!("({text})") } else { text };
                match (self.reason(outside), self.reason(inside)) {
                    (Some(before), Some(after)) if before != after => Some(format!(
                        "while {}, {}; otherwise {}",
                        self.condition(&case),
                        bracketed(after),
                        bracketed(before)
                    )),
                    (None, Some(after)) if !after.starts_with(LATE) => {
                        Some(format!("{LATE}{after}"))
                    }
                    (before, after) => before.or(after),
                }
            }
        }
    }

    fn condition(&mut self, case: &Term) -> String {
        self.is_obscure |= has_cases(case);
        self.net.show(&simplified_conjunction(case))
    }

    /// Constants are left out, since they only say where a measure has its floor.
    fn measure(&mut self, measure: &Measure) -> Option<String> {
        let slope = |sum: &Linear| Linear { constant: number(0), ..sum.clone() }.whole().term();
        let is_here = |case: &&Term| !case.substitute(&self.here).is(false);
        let here = measure.iter().filter(|(case, _)| is_here(case));
        let sums: OrderedSet<String> = here
            .filter(|(_, sum)| sum.as_constant().is_none())
            .map(|(_, sum)| self.net.show(&slope(sum)))
            .collect();
        self.named.extend(sums.iter().cloned());
        match sums.len() {
            1 if measure.keys().filter(is_here).count() > 1 => {
                Some(format!("{}, with an offset for each case,", sums.first()?))
            }
            0 | 1 => sums.into_iter().next(),
            _ => Some(format!("a number that is by turns {}", joined(sums, " or "))),
        }
    }
}
