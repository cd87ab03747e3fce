//! Symbolic states, and how they are merged where branches meet.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::meaning::Valuation;
use crate::base::{Table, id};
use crate::logic::{Map, OrderedMap, OrderedSet, Substitution, Term, Var};

id!(ConditionId);

/// A place in a run: when it is reached, and what the variables are there, over the initial state.
#[derive(Clone, Debug)]
pub struct Point {
    pub reach: Term,
    condition: ConditionId,
    changed: OrderedMap<Var, Term>,
    /// A variable that is in neither map stands for itself.
    unchanged: Rc<Map<Var, Term>>,
}

impl Point {
    pub fn value(&self, var: &Var) -> Term {
        self.lookup(var.term()).unwrap_or_else(|| var.term().clone())
    }

    fn lookup(&self, term: &Term) -> Option<Term> {
        self.changed.get(term).or_else(|| self.unchanged.get(term)).cloned()
    }

    pub fn changed(&self) -> impl Iterator<Item = (&Var, &Term)> {
        self.changed.iter()
    }
}

impl Valuation for Point {
    fn at(&self, term: &Term) -> Term {
        if term.args().is_empty() {
            return self.lookup(term).unwrap_or_else(|| term.clone());
        }
        Substitution::new(|part| part.args().is_empty().then(|| self.lookup(part))?).apply(term)
    }

    fn set(&mut self, var: &Var, value: Term) {
        self.changed.insert(var.clone(), value);
    }
}

struct Condition {
    parent: ConditionId,
    conjunct: Term,
    whole: Term,
}

/// The conditions under which points are reached, as a tree in which a child adds one conjunct.
#[derive(Default)]
pub struct Conditions(Table<ConditionId, Condition>);

impl Conditions {
    /// A point that is always reached, with the values of `unchanged`.
    pub fn root(&mut self, unchanged: Map<Var, Term>) -> Point {
        let root = self.0.ids().next().unwrap_or_else(|| {
            let parent = crate::base::Id::new(0);
            self.0.push(Condition { parent, conjunct: Term::bool(true), whole: Term::bool(true) })
        });
        Point {
            reach: Term::bool(true),
            condition: root,
            changed: OrderedMap::default(),
            unchanged: Rc::new(unchanged),
        }
    }

    /// The values of `point`, reached always.
    pub fn adopt(&mut self, point: &Point) -> Point {
        Point {
            changed: point.changed.clone(),
            unchanged: point.unchanged.clone(),
            ..self.root(Map::default())
        }
    }

    pub fn narrow(&mut self, point: &mut Point, conjunct: &Term) {
        if !conjunct.is(true) {
            point.reach = point.reach.both(conjunct);
            point.condition = self.0.push(Condition {
                parent: point.condition,
                conjunct: conjunct.clone(),
                whole: point.reach.clone(),
            });
        }
    }

    /// One point for `points`, no two of which are reached in the same run.
    ///
    /// Branches are joined where they parted, so that after `if c` and its `else` the condition is
    /// again what it was before, and a value is `if c then a else b`.
    pub fn merge(&mut self, mut points: Vec<Point>) -> Option<Point> {
        if points.len() < 2 {
            return points.pop();
        }
        let mut waiting: BTreeMap<ConditionId, (Term, Point)> = BTreeMap::new();
        let arrive = |waiting: &mut BTreeMap<_, (Term, Point)>, at, rest: Term, point| {
            let merged = match waiting.remove(&at) {
                Some((other, _)) if other.is(false) => (rest, point),
                Some((other, second)) if other.negated() == rest => {
                    (Term::bool(true), blend(&rest, point, &second))
                }
                Some((other, second)) => {
                    (Term::or([rest.clone(), other]), blend(&rest, point, &second))
                }
                None => (rest, point),
            };
            waiting.insert(at, merged);
        };
        for point in points {
            arrive(&mut waiting, point.condition, Term::bool(true), point);
        }
        // A child is made after its parent, so the last id is never an ancestor of another.
        loop {
            let (at, (rest, mut point)) = waiting.pop_last()?;
            if waiting.is_empty() {
                (point.condition, point.reach) = (at, self.0[at].whole.clone());
                self.narrow(&mut point, &rest);
                return Some(point);
            }
            arrive(&mut waiting, self.0[at].parent, self.0[at].conjunct.both(&rest), point);
        }
    }
}

/// The values of `first` where `is_first` holds, and else those of `second`.
fn blend(is_first: &Term, mut first: Point, second: &Point) -> Point {
    let vars: OrderedSet<&Var> = first.changed.keys().chain(second.changed.keys()).collect();
    let blended = |var: &Var| {
        let (a, b) = (first.value(var), second.value(var));
        let is_unset = |point: &Point| var.flag().is_some_and(|flag| point.value(&flag).is(false));
        let value = match a == b {
            true => a,
            false if is_unset(second) => a,
            false if is_unset(&first) => b,
            false => is_first.choose(&a, &b),
        };
        (var.clone(), value)
    };
    first.changed = vars.into_iter().map(blended).collect();
    first
}
