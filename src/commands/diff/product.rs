//! Both versions as one program, which takes their legs in pairs and can part where one has no match.
//!
//! If no run of it parts, and neither version goes round a loop alone for ever, then each version can
//! follow all that the other does, and the two are the same. Its terms have their total reading.

use super::legs::{Leg, Legs, Sight, Spot};
use super::versions::{Shared, Versions};
use crate::base::{Id, Table};
use crate::logic::{Map, OrderedMap, OrderedSet, Set, Stage, State, Term, Type, Var};
use crate::outcome::{Both, Side};
use crate::program::Statement;
use crate::symbolic::{ControlGraph, ControlState, Move, Piece, Point, StateId, Valuation};
use crate::system::{Annotation, Marking, Net, PlaceId, Role, Transition, TransitionId};

const MOST_PAIRS: usize = 6_000;

/// How loops that have no step keep up with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Each pass of one version meets a pass of the other.
    InStep,
    /// So it does where both have one. Else one goes alone, and the other waits.
    Waiting,
    /// The old version's passes come first.
    InTurn,
}

/// Why the two part.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Parting {
    Results,
    /// This version has a step, or an end, that the other lacks.
    Steps(Side),
    /// They are out of step in a loop, which is no difference yet.
    Passes,
}

pub struct Product {
    pub net: Net,
    pub graph: ControlGraph,
    pub partings: Map<TransitionId, Parting>,
    /// The moves that one version makes alone.
    pub alone: Set<TransitionId>,
    /// The moves that only pick the values which the next step may read.
    pub reads: Set<TransitionId>,
    /// Whether the two really differ wherever it parts.
    pub is_exact: bool,
}

struct Builder<'b, 'v> {
    versions: &'b Versions<'v>,
    legs: &'b mut Both<Legs<'v>>,
    pace: Pace,
    /// Whether a step in prose may change any variable, in the same way in both versions.
    /// The values that a step shows must then agree too.
    is_loose: bool,
    net: Net,
    states: Table<StateId, ControlState>,
    pairs: OrderedMap<Both<Spot>, StateId>,
    /// Where a run that has parted goes.
    end: StateId,
    partings: Map<TransitionId, Parting>,
    alone: Set<TransitionId>,
    reads: Set<TransitionId>,
    is_exact: bool,
}

impl Product {
    /// `None` if it would be too large.
    pub fn new<'v>(
        versions: &Versions<'v>,
        legs: &mut Both<Legs<'v>>,
        pace: Pace,
        is_loose: bool,
    ) -> Option<Self> {
        let net = Net {
            process: versions.process.clone(),
            places: Table::default(),
            transitions: Table::default(),
            finals: Vec::new(),
            escapes: OrderedSet::default(),
            bookkeeping: State::default(),
            variables: Vec::new(),
            optional: Vec::new(),
            annotations: Vec::new(),
            ..versions.each.new.net.clone()
        };
        let (states, pairs, partings, alone, reads) = Default::default();
        let mut builder = Builder {
            versions,
            legs,
            pace,
            is_loose,
            net,
            states,
            pairs,
            end: Id::new(1),
            partings,
            alone,
            reads,
            is_exact: true,
        };
        builder.begin();
        let mut next = 0;
        while let Some((&spots, &state)) = builder.pairs.get_index(next) {
            next += 1;
            let legs = Both::of(|side| builder.legs[side].from(spots[side]))
                .all()
                .filter(|_| next <= MOST_PAIRS)?;
            builder.match_legs(state, spots, legs.each().map(|own| own.as_slice()));
        }
        let graph = ControlGraph::of(&builder.net, std::mem::take(&mut builder.states), false);
        builder.propose_invariants(&graph);
        let Builder { net, partings, alone, reads, is_exact, .. } = builder;
        Some(Self { net, graph, partings, alone, reads, is_exact })
    }
}

/// Statements that give all the variables their `values` at once.
fn at_once(values: Vec<(Var, Term)>) -> Vec<Statement> {
    let (mut first, mut last) = (Vec::new(), Vec::new());
    let terms: Vec<Set<Var>> =
        values.iter().map(|(_, term)| term.vars().into_iter().collect()).collect();
    for (at, (var, term)) in values.into_iter().enumerate() {
        if terms.iter().skip(at + 1).any(|later| later.contains(&var)) {
            let name = format!("next {}", var.name()).as_str().into();
            let kept = Var::of(crate::logic::Symbol { name, ..var.symbol().clone() }, var.ty());
            first.push(Statement::Assign(kept.clone(), term));
            last.extend([Statement::Assign(var, kept.term().clone())]);
        } else {
            first.push(Statement::Assign(var, term));
        }
    }
    [first, last].concat()
}

fn choose(vars: impl IntoIterator<Item = Var>) -> Statement {
    let vars = vars.into_iter().map(|var| (var.clone(), var.ty().clone())).collect();
    Statement::Choose { vars, such_that: Term::bool(true), skip: Term::bool(false) }
}

impl Builder<'_, '_> {
    fn state(&mut self) -> StateId {
        let marking = Marking::new(vec![PlaceId::new(self.states.len())]);
        self.states.push(ControlState {
            marking,
            moves: Vec::new(),
            guarded: Vec::new(),
            shut: Vec::new(),
            total: false,
            exclusive: false,
        })
    }

    fn pair(&mut self, spots: Both<Spot>) -> StateId {
        let state = self.pairs.get(&spots).copied().unwrap_or_else(|| self.state());
        *self.pairs.entry(spots).or_insert(state)
    }

    fn add(
        &mut self,
        from: StateId,
        guard: Term,
        statements: Vec<Statement>,
        to: StateId,
    ) -> TransitionId {
        let blank = Transition::new(Id::new(0), Role::Silent, Vec::new(), Vec::new());
        let step = self.net.transitions.push(Transition { guard, statements, ..blank });
        self.states[from].moves.push(Move { step, then: Vec::new(), to });
        step
    }

    fn name(&self, side: Side, var: &Var) -> Option<Var> {
        self.legs[side].names.get(var)?.as_var()
    }

    fn begin(&mut self) {
        let start = self.state();
        self.end = self.state();
        self.states[self.end].marking = Marking::default();
        let mut values = Vec::new();
        for side in Side::BOTH {
            let Legs { version, names, .. } = &self.legs[side];
            // What has no value yet is never read, and a constant there keeps the formulas short.
            let unset = version
                .net
                .optional
                .iter()
                .filter(|var| var.ty().is_plain() && *var.ty() != Type::Any);
            let unset = unset.map(|var| (var.clone(), Term::value(var.ty().simplest())));
            for (var, value) in unset.chain(version.net.initial_values()) {
                values.extend(
                    self.name(side, &var)
                        .map(|var| Statement::Assign(var, value.substitute(names))),
                );
            }
        }
        let first = self.pair(Both::of(|side| Spot::At(self.legs[side].graph.start)));
        self.add(start, Term::bool(true), values, first);
    }

    /// That `shared` has the same value in both, or none. `at` gives a version's values.
    fn equal(shared: &Shared, at: impl Fn(Side, &Term) -> Term) -> Term {
        let Both { old: (was_set, was), new: (is_set, is) } =
            Both::of(|side| match (&shared.vars[side], &shared.initial) {
                (Some(var), _) => (at(side, &var.has_value()), Some(at(side, var.term()))),
                (None, Some(given)) => (given.has_value(), Some(given.term().clone())),
                (None, None) => (Term::bool(false), None),
            });
        let alike = |a: &Term, b: &Term| if a == b { Term::bool(true) } else { a.equals(b) };
        let values = was.zip(is).filter(|(was, is)| was.ty().overlaps(is.ty()));
        let values = values.map_or(Term::bool(false), |(was, is)| alike(&was, &is));
        alike(&was_set, &is_set).both(&is_set.implies(&values))
    }

    fn all_equal<'s>(shared: impl Iterator<Item = &'s Shared>, points: Both<&Point>) -> Term {
        Term::and(shared.map(|own| Self::equal(own, |side, term| points[side].at(term))))
    }

    fn common(&self) -> impl Iterator<Item = &Shared> {
        self.versions.variables.iter().filter(|own| own.vars.iter().all(Option::is_some))
    }

    fn changes(&self, side: Side, leg: &Leg) -> Vec<Statement> {
        let named = |(var, value): (&Var, &Term)| Some((self.name(side, var)?, value.clone()));
        at_once(
            leg.point
                .changed()
                .filter_map(named)
                .filter(|(var, value)| var.term() != value)
                .collect(),
        )
    }

    /// What a step in prose may do: give any value, the same in both, and take none away.
    fn anything(&self) -> Vec<Statement> {
        let mut statements = Vec::new();
        for (at, Shared { vars, .. }) in self.versions.variables.iter().enumerate() {
            let all =
                || Side::BOTH.into_iter().filter_map(|side| Some((side, vars[side].as_ref()?)));
            let types = || all().map(|(_, var)| var.ty().clone());
            let joined = types().reduce(|a, b| a.join(&b).unwrap_or(a)).unwrap_or(Type::Int);
            let ty = types().find(|ty| joined.is_wider_than(ty)).unwrap_or(joined);
            let [value, is_set] = [("value", &ty), ("flag", &Type::Bool)]
                .map(|(word, ty)| Var::new(&format!("{word} {at}"), ty, Stage::Current));
            statements.push(choose([value.clone(), is_set.clone()]));
            for (side, var) in all() {
                let Some(own) = self.name(side, var) else { continue };
                statements.push(if own.ty().overlaps(&ty) {
                    Statement::Assign(own, value.term().clone())
                } else {
                    choose([own])
                });
                let flag = var.flag().and_then(|flag| self.name(side, &flag));
                statements.extend(flag.map(|flag| {
                    Statement::Assign(
                        flag.clone(),
                        Term::or([flag.term().clone(), is_set.term().clone()]),
                    )
                }));
            }
        }
        statements
    }

    /// When the two `legs`, which have the same sight, match.
    fn matching(&self, legs: Both<&Leg>, has_rivals: bool) -> Term {
        let points = legs.map(|leg| &leg.point);
        let agree = match legs.old.sight {
            Sight::Ends => Self::all_equal(self.versions.results.iter(), points),
            Sight::Fails(_) => Term::bool(true),
            Sight::Step { is_open: true, .. } if self.is_loose => {
                Self::all_equal(self.common(), points)
            }
            _ if has_rivals => Self::all_equal(self.common(), points),
            _ => Term::bool(true),
        };
        let is_told = |own: &&Shared| {
            matches!(&legs.old.sight, Sight::Step { key, .. }
                if self.is_loose && self.versions.told.contains(&(key.clone(), own.name.clone())))
        };
        let told = self.versions.variables.iter().filter(|_| !self.versions.told.is_empty());
        let told = Self::all_equal(told.filter(is_told), points);
        Term::and([points.old.reach.clone(), points.new.reach.clone(), agree, told])
    }

    /// The positions of the legs that are taken together, each pair with whether others could be.
    fn partners(&mut self, legs: Both<&[Leg]>) -> Vec<(Both<usize>, bool)> {
        let mut by_sight: OrderedMap<&Sight, Both<Vec<(usize, &Leg)>>> = OrderedMap::default();
        for side in Side::BOTH {
            legs[side]
                .iter()
                .enumerate()
                .for_each(|own| by_sight.entry(&own.1.sight).or_default()[side].push(own));
        }
        let mut found = Vec::new();
        for (sight, own) in by_sight
            .into_iter()
            .filter(|(sight, _)| self.pace != Pace::InTurn || **sight != Sight::Repeats)
        {
            let has_rivals = !matches!(sight, Sight::Ends | Sight::Fails(_))
                && own.iter().any(|all| {
                    all.iter().zip(all.iter().skip(1)).any(|(a, b)| a.1.line != b.1.line)
                });
            self.is_exact &= !has_rivals;
            // Among rivals, a leg goes with those that lead to the same nodes, if all have such.
            let nodes = Both::of(|side| {
                let sorted = |leg: &Leg| {
                    self.legs[side]
                        .waits_at(leg.to)
                        .into_iter()
                        .collect::<std::collections::BTreeSet<_>>()
                };
                own[side].iter().map(|(_, leg)| sorted(leg)).collect::<Vec<_>>()
            });
            let by_nodes =
                has_rivals && nodes.each().map(|all| all.iter().collect::<Set<_>>()).agree();
            for ((old, _), was) in own.old.iter().zip(&nodes.old) {
                let fitting =
                    own.new.iter().zip(&nodes.new).filter(|(_, is)| !by_nodes || was == *is);
                found.extend(
                    fitting.map(|((new, _), _)| (Both { old: *old, new: *new }, has_rivals)),
                );
            }
        }
        found
    }

    fn match_legs(&mut self, mut state: StateId, spots: Both<Spot>, legs: Both<&[Leg]>) {
        let reads = legs.iter().flat_map(|own| own.iter()).flat_map(|leg| match &leg.sight {
            Sight::Step { reads, .. } => reads.as_slice(),
            _ => &[],
        });
        let reads: OrderedSet<Var> = reads.cloned().collect();
        if !reads.is_empty() {
            let next = self.state();
            let step = self.add(state, Term::bool(true), vec![choose(reads)], next);
            self.reads.insert(step);
            state = next;
        }
        let mut matched: Map<(Side, usize), Vec<Term>> = Map::default();
        for (at, has_rivals) in self.partners(legs) {
            let Some(pair) = Both::of(|side| legs[side].get(at[side])).all() else { continue };
            let guard = self.matching(pair, has_rivals);
            Side::BOTH
                .into_iter()
                .for_each(|side| matched.entry((side, at[side])).or_default().push(guard.clone()));
            if let Some(to) = pair.map(|leg| leg.to).all().filter(|_| !guard.is(false)) {
                let mut statements = Side::BOTH.map(|side| self.changes(side, pair[side])).concat();
                if self.is_loose && matches!(pair.old.sight, Sight::Step { is_open: true, .. }) {
                    statements.extend(self.anything());
                }
                let to = self.pair(to);
                self.add(state, guard, statements, to);
            }
        }
        let when = |side: Side, test: &dyn Fn(&Leg) -> bool| {
            Term::or(legs[side].iter().filter(|leg| test(leg)).map(|leg| leg.point.reach.clone()))
        };
        let repeats = Both::of(|side| when(side, &|leg| leg.sight == Sight::Repeats));
        // When a version may go on alone. The other is then matched from where that one arrives.
        let is_alone = Both::of(|side| match (self.pace, side) {
            (Pace::InStep, _) => Term::bool(false),
            (Pace::InTurn, Side::Old) => repeats.old.clone(),
            _ => repeats[side].both(&repeats[side.other()].negated()),
        });
        let mut parts: OrderedMap<Parting, Vec<Term>> = OrderedMap::default();
        for side in Side::BOTH {
            let other_stops = when(side.other(), &|leg| leg.to.is_none());
            for (at, leg) in legs[side].iter().enumerate() {
                let mut excuses = matched.remove(&(side, at)).unwrap_or_default();
                excuses.push(is_alone[side.other()].clone());
                let guard = leg.point.reach.both(&is_alone[side]);
                if let (Sight::Repeats, Some(to), false) = (&leg.sight, leg.to, guard.is(false)) {
                    let to = self.pair(Both::of(|of| if of == side { to } else { spots[of] }));
                    let step = self.add(state, guard, self.changes(side, leg), to);
                    self.alone.insert(step);

                    excuses.push(is_alone[side].clone());
                }
                let is_early = match leg.sight {
                    Sight::Repeats => Term::bool(true),
                    _ => repeats[side.other()].clone(),
                };
                let is_result = match leg.sight {
                    Sight::Fails(_) => Term::bool(true),
                    Sight::Ends => other_stops.clone(),
                    _ => Term::bool(false),
                };
                let mut rest = leg.point.reach.both(&Term::or(excuses).negated());
                for (why, holds) in [
                    (Parting::Passes, is_early),
                    (Parting::Results, is_result),
                    (Parting::Steps(side), Term::bool(true)),
                ] {
                    parts.entry(why).or_default().push(rest.both(&holds));
                    rest = rest.both(&holds.negated());
                }
            }
        }
        // After a free choice, what one version does now the other may do some passes later.
        let is_free = legs.iter().flat_map(|own| own.iter()).any(|leg| leg.line != 0);
        self.is_exact &= !is_free || repeats.iter().all(|own| own.is(false));
        for (why, guard) in parts.into_iter().map(|(why, terms)| (why, Term::or(terms))) {
            if !guard.is(false) {
                let step = self.add(state, guard, Vec::new(), self.end);
                self.partings.insert(step, why);
            }
        }
    }

    /// Proposes at each loop that the versions agree, and what their own invariants say.
    fn propose_invariants(&mut self, graph: &ControlGraph) {
        let now = |side: Side, term: &Term| term.substitute(&self.legs[side].names);
        let mut general: OrderedSet<Term> =
            self.common().map(|own| Self::equal(own, now)).collect();
        for side in Side::BOTH {
            let net = &self.legs[side].version.net;
            let flags = net.optional.iter().map(Var::has_value);
            general.extend(
                flags
                    .chain(
                        net.bookkeeping
                            .keys()
                            .filter(|var| *var.ty() == Type::Bool)
                            .map(|var| var.term().negated()),
                    )
                    .map(|term| now(side, &term)),
            );
            general.extend(
                net.annotations
                    .iter()
                    .filter(|note| !note.is_variant)
                    .map(|note| now(side, &note.term.is_true())),
            );
        }
        let kept = Both::of(|side| &self.legs[side].version.net.bookkeeping);
        let kept = kept.old.keys().filter(|var| kept.new.contains_key(*var));
        general
            .extend(kept.map(|var| now(Side::Old, var.term()).equals(&now(Side::New, var.term()))));
        for found in Piece::loops(&graph.order) {
            let place = PlaceId::new(found.head.index());
            let note = |term: &Term| Annotation {
                place,
                is_variant: false,
                term: term.clone(),
                text: String::new(),
            };
            self.net.annotations.extend(general.iter().map(note));
        }
    }
}
