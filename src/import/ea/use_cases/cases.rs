//! The use cases of a file: their ids, what each may run, and which can bear on a verdict.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::scenarios::{Scenario, Step, tidy};
use super::stored::{Details, Kind, Stored};
use super::{Doubts, includes, is_annotated, prose};
use crate::base::text::name_key;
use crate::import::ea::{Element, Records};
use crate::import::ledger::cited;
use crate::logic::{Map, Set};

pub struct Case<'a> {
    pub id: String,
    pub name: String,
    /// None for the one case that stands for all that is outside the file.
    pub element: Option<&'a Element>,
    pub details: Option<&'a Details>,
    pub scenarios: Vec<&'a Scenario>,
    /// Whether it, or one that it may run, has an annotation. If not, no rule and no guard can
    /// tell how it runs, so nothing of it need be understood.
    pub matters: bool,
    /// Those that can include each other share it.
    component: usize,
}

pub struct Cases<'a> {
    pub all: Vec<Case<'a>>,
    /// Whether a step has an annotation. If none has, a `#word` in a note is only prose.
    pub is_tagged: bool,
    records: &'a Records,
    by_element: Map<&'a str, usize>,
    by_name: Map<String, usize>,
}

pub const OUTSIDE: usize = 0;

/// A step's link to a use case of the set.
pub struct Call {
    pub id: String,
    pub is_optional: bool,
    pub matters: bool,
}

impl Scenario {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let steps = self.steps.iter().flat_map(|step| [&step.text].into_iter().chain(&step.asides));
        [&self.name, &self.notes].into_iter().chain(steps).map(String::as_str)
    }
}

impl Step {
    /// Whether it starts with `<extend>`, as against `<include>` or `<invokes>`, and the rest.
    fn keyword(&self) -> Option<(bool, String)> {
        let text = prose(&self.text);
        let (word, rest) = text.strip_prefix(['<', '«'])?.split_once(['>', '»'])?;
        let kind = Kind::named(word).filter(|kind| matches!(kind, Kind::Includes | Kind::Extended));
        Some((kind? == Kind::Extended, rest.trim_start_matches('>').to_owned()))
    }
}

impl<'a> Case<'a> {
    fn new(name: String, element: Option<&'a Element>, details: Option<&'a Details>) -> Self {
        let (id, scenarios) = (name.clone(), Vec::new());
        Self { id, name, element, details, scenarios, matters: false, component: 0 }
    }

    pub fn line(&self) -> Option<usize> {
        self.element?.line
    }

    /// Only these are in the set.
    pub fn has_steps(&self) -> bool {
        self.steps().next().is_some()
    }

    pub fn steps(&self) -> impl Iterator<Item = &'a Step> {
        self.scenarios.iter().flat_map(|own| &own.steps)
    }

    /// Its notes, constraints and tagged values.
    pub fn remarks(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let notes = self.element.map(|element| &element.remarks.notes);
        notes
            .into_iter()
            .chain(self.details.into_iter().flat_map(|own| &own.texts))
            .map(|own| &**own)
    }

    pub fn is_annotated(&self, with_words: bool) -> bool {
        let scenarios = self.scenarios.iter().flat_map(|own| own.texts());
        let mut texts =
            scenarios.chain(self.remarks().map(|text| -> &str { text })).chain([&*self.name]);
        texts.any(|text| is_annotated(text, with_words))
    }

    /// `UC4`, from the start of its name or alias.
    fn number(&self) -> Option<&str> {
        let alias = self.details.map_or("", |own| &own.alias);
        [self.name.as_str(), alias].into_iter().find_map(|text| {
            let word = text.split([' ', ':']).next()?.trim_end_matches(['.', '-', ')']);
            let (letters, rest) = word.split_at_checked(2)?;
            let is_number =
                rest.trim_start_matches(['-', '_']).starts_with(|c: char| c.is_numeric());
            (letters.eq_ignore_ascii_case("UC") && is_number).then_some(word)
        })
    }
}

impl<'a> Cases<'a> {
    pub fn new(records: &'a Records, stored: &'a Stored) -> Self {
        let mut all = vec![Case::new("a use case outside the file".to_owned(), None, None)];
        let mut by_element = Map::default();
        for (id, element) in records.elements.iter().filter(|(_, own)| own.kind == "UseCase") {
            by_element.insert(id.as_str(), all.len());
            all.push(Case::new(tidy(Some(&element.name)), Some(element), stored.details.get(id)));
        }
        for scenario in &stored.scenarios {
            if let Some(case) = by_element.get(&*scenario.owner).and_then(|&at| all.get_mut(at)) {
                case.scenarios.push(scenario);
            }
        }
        for case in &mut all {
            case.scenarios.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        }
        let is_tagged = all.iter().flat_map(Case::steps).any(|step| is_annotated(&step.text, true));
        let mut cases = Self { all, is_tagged, records, by_element, by_name: Map::default() };
        cases.give_ids();
        cases.find_what_matters(stored);
        cases
    }

    fn give_ids(&mut self) {
        let mut uses: Map<String, usize> = Map::default();
        for number in self.all.iter().filter(|case| case.has_steps()).filter_map(Case::number) {
            *uses.entry(name_key(number)).or_default() += 1;
        }
        // Those with steps come first, and so keep a name that one without steps has too.
        let mut order: Vec<_> = self.all.iter_mut().enumerate().skip(1).collect();
        order.sort_by_key(|(_, case)| !case.has_steps());
        for (at, case) in &mut order {
            let number =
                case.number().filter(|own| uses.get(&name_key(own)).is_none_or(|n| *n == 1));
            case.id = number.unwrap_or(&case.name).to_owned();
            while case.id.is_empty() || self.by_name.contains_key(&name_key(&case.id)) {
                case.id = format!("{} ({at})", case.id).trim_start().to_owned();
            }
            self.by_name.insert(name_key(&case.id), *at);
        }
        for (at, case) in order {
            self.by_name.entry(name_key(&case.name)).or_insert(at);
        }
    }

    fn find_what_matters(&mut self, stored: &Stored) {
        // Each edge leads from a use case to one that may run it.
        let mut graph: DiGraphMap<usize, ()> = DiGraphMap::new();
        for case in 0..self.all.len() {
            graph.extend(self.mentioned(case).map(|called| (called, case)));
        }
        for (component, members) in kosaraju_scc(&graph).into_iter().enumerate() {
            for member in members {
                self.all.get_mut(member).into_iter().for_each(|own| own.component = component);
            }
        }
        for relation in &stored.relations {
            if let Some([first, second]) = self.ends(&relation.ends)
                && matches!(relation.kind, Kind::Includes | Kind::Extended | Kind::Generalises)
            {
                graph.add_edge(second, first, ());
            }
        }
        let annotated =
            self.all.iter().enumerate().filter(|(_, case)| case.is_annotated(self.is_tagged));
        let mut found: Vec<_> = annotated.map(|(at, _)| at).collect();
        if !found.is_empty() {
            found.push(OUTSIDE);
        }
        while let Some(at) = found.pop() {
            if let Some(case) = self.all.get_mut(at).filter(|case| !case.matters) {
                case.matters = true;
                found.extend(graph.neighbors(at));
            }
        }
    }

    pub fn matters(&self, case: usize) -> bool {
        self.all.get(case).is_some_and(|own| own.matters)
    }

    pub fn has_steps(&self, case: usize) -> bool {
        self.all.get(case).is_some_and(Case::has_steps)
    }

    pub fn scenarios(&self, case: usize) -> &[&'a Scenario] {
        self.all.get(case).map_or(&[], |own| &own.scenarios)
    }

    pub fn cited(&self, case: usize) -> String {
        let name = self.all.get(case).map_or("", |own| &own.name);
        if case == OUTSIDE { name.to_owned() } else { cited(name) }
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.by_name.get(&name_key(name)).copied()
    }

    /// None for an element of another kind.
    pub fn of_element(&self, id: &str) -> Option<usize> {
        let is_outside = || !self.records.elements.contains_key(id);
        self.by_element.get(id).copied().or_else(|| is_outside().then_some(OUTSIDE))
    }

    pub fn ends(&self, [first, second]: &[String; 2]) -> Option<[usize; 2]> {
        Some([self.of_element(first)?, self.of_element(second)?])
    }

    /// The use case that a step is linked to, or names after its keyword.
    fn linked(&self, step: &Step) -> Option<usize> {
        match &step.link {
            Some(link) => self.of_element(link),
            None => Some(self.named(&step.keyword()?.1).unwrap_or(OUTSIDE)),
        }
    }

    /// Those that its steps link to, or include by an annotation.
    pub fn mentioned(&self, case: usize) -> impl Iterator<Item = usize> {
        let steps = self.scenarios(case).iter().flat_map(|own| &own.steps);
        steps.flat_map(|step| {
            let typed = includes(&step.text).into_iter().filter_map(|name| self.named(&name));
            self.linked(step).into_iter().chain(typed)
        })
    }

    /// What the step `label` of `case` runs by its link. `extending` are the pairs of a use case and one that extends it.
    pub fn call(
        &self,
        (case, is_in_branch): (usize, bool),
        (step, label): (&Step, &str),
        extending: &Set<[usize; 2]>,
        doubts: &mut Doubts,
    ) -> Option<Call> {
        let element = step.link.as_ref().and_then(|link| self.records.elements.get(link));
        if let Some(behaviour) = element.filter(|own| self.is_tagged && own.is_behaviour()) {
            doubts
                .always(format!("links step {label} to the behaviour {}", cited(&behaviour.name)));
        }
        let at = self.linked(step)?;
        let (own, called) = (self.all.get(case)?, self.all.get(at)?);
        let is_optional = step.keyword().map_or(extending.contains(&[case, at]), |(is, _)| is);
        // Recursion that may stop is harmless in prose. Any other is refused when the set is linked.
        let may_stop = is_optional || is_in_branch && !called.matters;
        let flaw = if at == OUTSIDE {
            ""
        } else if !called.has_steps() {
            " (its steps are not given)"
        } else if own.component == called.component && may_stop {
            " in a cycle"
        } else {
            return Some(Call { id: called.id.clone(), is_optional, matters: called.matters });
        };
        if called.matters {
            doubts.always(format!("links step {label} to {}{flaw}", self.cited(at)));
        }
        None
    }
}
