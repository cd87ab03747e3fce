//! The guards, effects, entries and exits of one instance. Code that is not understood may change
//! the capsule's attributes, and leaves the system without a meaning if it could do more.

use super::calls::{ACTING, ENDING, is_among};
use super::data::{Datum, Kind};
use super::expressions::is_of_runtime;
use super::layout::{Layout, Written};
use super::lowering::{Function, Lowering};
use super::pruning::prune;
use crate::base::text::{one_line, shortened};
use crate::logic::{OrderedSet, Term};
use crate::outcome::{Code, Finding};
use crate::program::code::Language;
use crate::program::code::c_family::words;
use crate::program::machines::systems::Found;
use crate::program::machines::{Action, Chart, Guard, SegmentId, VertexId, VertexKind};
use crate::program::text::Text;
use crate::program::words::may_assert;
use crate::program::{Prose, Reading, Unexplained};
use crate::sofl::Problem;

pub struct Filler<'f, 'w, 'm> {
    pub lowering: &'f mut Lowering<'w, 'm>,
    pub layout: &'f Layout,
    pub prose: Prose,
    pub found: &'f mut Found,
}

impl Filler<'_, '_, '_> {
    pub fn chart(&mut self) -> Chart {
        let layout = self.layout;
        let mut chart = layout.chart.clone();
        self.lowering.gathered.place = Some(layout.place.clone());
        if let Err(problem) = self.lowering.attributes() {
            let message = format!("a default value in {}: {}", layout.place.owner, problem.message);
            let finding =
                Finding::new(Code::Unsupported, message).at(&layout.place.id, layout.place.line);
            self.found.reasons.push(finding.help("give the attribute a plain value"));
        }
        let mut start_up = Some(std::mem::take(&mut self.lowering.out));
        for (at, [entry, exit]) in &layout.states {
            let is_alone = chart.regions[chart.vertices[*at].region].owner.is_none()
                && !layout.composite.contains(at);
            let leaving = |segment: &SegmentId| layout.chart.segments[*segment].source == *at;
            let [into, from] = match is_alone {
                true => [
                    layout.into[*at].clone(),
                    layout.from[*at].iter().copied().filter(leaving).collect(),
                ],
                false => [(); 2].map(|()| layout.chart.segments.ids().collect()),
            };
            self.lowering.prefixes_parameters = true;
            chart.vertices[*at].entry = self.behaviours(entry, &into);
            chart.vertices[*at].exit = self.behaviours(exit, &from);
        }
        for (at, guard, effect) in &layout.transitions {
            self.lowering.prefixes_parameters = layout.prefixes_parameters;
            chart.segments[*at].effect = self.behaviours(effect.as_slice(), &[*at]);
            if let Some(guard) = guard {
                self.follow(&[*at]);
                let segment = &mut chart.segments[*at];
                (segment.before_guard, segment.guard) = self.guard(guard);
            }
        }
        let starts = chart
            .regions
            .rows()
            .filter(|region| region.owner.is_none())
            .flat_map(|own| own.initial);
        let starts: Vec<VertexId> = starts.collect();
        for segment in chart.segments.rows_mut().filter(|own| starts.contains(&own.source)) {
            segment.effect.splice(0..0, start_up.take().unwrap_or_default());
        }
        chart
    }

    /// Finds the messages on which one of the `segments` may be taken.
    fn follow(&mut self, segments: &[SegmentId]) {
        let (chart, capsule) = (&self.layout.chart, &self.lowering.node.capsule);
        let (mut all, mut next) = (OrderedSet::from_iter(segments.iter().copied()), 0);
        while let Some(source) = all.get_index(next).map(|&at| chart.segments[at].source) {
            match chart.vertices[source].kind {
                VertexKind::State => {}
                VertexKind::Choice | VertexKind::Junction => all.extend(&self.layout.into[source]),
                _ if chart.regions[chart.vertices[source].region].owner.is_none() => {}
                _ => all.extend(chart.segments.ids()),
            }
            next += 1;
        }
        let events: OrderedSet<_> =
            all.iter().flat_map(|&at| &chart.segments[at].triggers).collect();
        let causes = capsule.events.iter().filter(|(event, _)| events.contains(event));
        self.lowering.causes =
            causes.filter_map(|(_, &(port, message))| Some((port, message?))).collect();
    }

    fn behaviours(&mut self, texts: &[Written], after: &[SegmentId]) -> Vec<Action> {
        let mut actions = Vec::new();
        for written in texts {
            self.follow(after);
            actions.push(Action::Show(shortened(&one_line(&written.text.text), 200)));
            actions.extend(self.lowered(written, false).map_or_else(|doubt| doubt, |(own, _)| own));
        }
        actions
    }

    fn guard(&mut self, written: &Written) -> (Vec<Action>, Guard) {
        match self.lowered(written, true) {
            Ok((actions, value)) => {
                let acts = |own: &&Action| {
                    matches!(own, Action::Send { .. } | Action::Create(_) | Action::Destroy(_))
                };
                if super::pruning::flattened(&actions).iter().any(acts) {
                    self.refuse(
                        &written.text,
                        "sends, or changes the parts",
                        "move that into an effect",
                    );
                }
                (actions, Guard::When(value))
            }
            Err(doubt) => (doubt, Guard::Prose),
        }
    }

    fn refuse(&mut self, text: &Text, predicate: &str, help: &str) {
        self.found
            .reasons
            .push(crate::program::machines::draft::unsupported(text, predicate, help));
    }

    /// Its actions and its value, or else what stands in for it.
    fn lowered(
        &mut self,
        Written { text, codes }: &Written,
        is_guard: bool,
    ) -> Result<(Vec<Action>, Term), Vec<Action>> {
        let lowering = &mut *self.lowering;
        lowering.function = Function::new(&text.id, &text.text, Datum::This);
        lowering.gathered.place = Some(text.clone());
        let lowered = codes.as_ref().map_err(Problem::clone).and_then(|codes| {
            lowering.apart(|own| {
                if is_guard { own.guard(codes) } else { own.body(codes).map(|()| Term::bool(true)) }
            })
        });
        let errors = std::mem::take(&mut lowering.errors);
        self.found.errors.extend(errors.iter().map(|problem| text.diagnostic(problem)));
        match lowered {
            Ok((mut actions, value)) => {
                prune(&mut actions, Some(&value), &|var| lowering.is_temporary(var));
                self.found
                    .notes
                    .readings
                    .insert(text.id.clone(), Reading::Formal(one_line(&text.text)));
                Ok((actions, value))
            }
            Err(problem) => Err(self.doubt(text, &problem, is_guard)),
        }
    }

    fn doubt(&mut self, text: &Text, problem: &Problem, is_guard: bool) -> Vec<Action> {
        let is_code = text.language != Language::Unstated
            || text.is_formal()
            || text.text.contains([';', '(']);
        let reading =
            if is_code { Reading::Unusable(problem.message.clone()) } else { Reading::Prose };
        self.found.notes.readings.insert(text.id.clone(), reading);
        let unread = || {
            Finding::from_diagnostic(Code::Unsupported, &text.diagnostic(problem))
                .at(&text.id, text.line)
        };
        if text.from_glossary {
            self.found
                .errors
                .push(text.diagnostic(problem).help("for a capsule, write the meaning in C++"));
            return Vec::new();
        } else if self.may_act(&text.text) {
            self.found.reasons.push(unread());
            return Vec::new();
        } else if !is_code && is_guard {
            self.found.notes.prose_conditions.push(text.text.clone());
            return Vec::new();
        } else if !is_code && self.prose == Prose::Skip {
            self.found.notes.skipped_prose += 1;
            return Vec::new();
        }
        let informal = || {
            let message = format!("{} is prose, which may change any attribute", text.owner);
            Finding::new(Code::InformalAction, message).at(&text.id, text.line).help(super::SAY_IT)
        };
        let (finding, prose) =
            if is_code { (unread(), None) } else { (informal(), Some(text.text.clone())) };
        let prose = prose.map(|key| crate::program::ProseStep { key, unnamed: None });
        self.found.notes.unexplained.push(Unexplained { finding, prose });
        let leaves = self.lowering.members.iter().flat_map(|(_, place)| place.leaves());
        let changes = leaves
            .filter(|leaf| !matches!(leaf.kind, Kind::Timer | Kind::Instance))
            .flat_map(|leaf| {
                leaf.cells.iter().map(|(_, var)| (var.clone(), self.lowering.type_of(&leaf.kind)))
            });
        vec![Action::Unexplained {
            text: one_line(&text.text),
            changes: changes.collect(),
            is_unread: is_code,
        }]
    }

    /// Whether `code` names anything by which it could do more than change attributes.
    fn may_act(&self, code: &str) -> bool {
        let Lowering { wiring, node, members, .. } = &*self.lowering;
        let has_id = |place: &Datum| {
            place.leaves().iter().any(|it| matches!(it.kind, Kind::Timer | Kind::Instance))
        };
        let is_means = |word: &str| {
            node.capsule.acts_through(word)
                || wiring.verbatim.macros.contains(word)
                || members.iter().any(|(own, place)| own.name == word && has_id(place))
                || wiring
                    .classes
                    .classes
                    .rows()
                    .flat_map(|own| &own.operations)
                    .any(|own| own.name == word)
                || is_of_runtime(word)
                || is_among(ACTING, word)
                || is_among(ENDING, word)
                || word == "msg"
                || may_assert(word)
        };
        let all: Vec<&str> = words(code).chain([""]).collect();
        all.windows(2).any(|pair| matches!(pair, ["this", next] if *next != "->"))
            || all.iter().any(|word| is_means(word))
    }
}
