//! The two nets of one activity, and what they have in common: inputs, results and variables.

use super::steps::{Labels, labels};
use crate::base::closure;
use crate::commands::uses::is_left_over;
use crate::exec::{Run, initial_values};
use crate::logic::{Map, OrderedMap, Set, State, Term, Type, Value, Var};
use crate::model::Activity;
use crate::outcome::{Both, Code, Counterexample, Finding, Side, Values};
use crate::program::{Context, Program, Statement};
use crate::sofl::{Process, Role, Variable};
use crate::system::{Net, Transition, TransitionId};

pub struct Version<'a> {
    pub activity: &'a Activity,
    pub net: Net,
    pub labels: Labels,
    /// For each symbol of an initial value, the one that both versions share.
    pub inputs: Map<Var, Var>,
    /// Whether its unread steps differ from those of the other version, or could steer a run.
    pub is_unread: bool,
}

/// A variable, in the versions that have it.
pub struct Shared {
    pub name: String,
    pub vars: Both<Option<Var>>,
    /// If it is an input, what it stays in a version that lacks it.
    pub initial: Option<Var>,
}

pub struct Versions<'a> {
    pub each: Both<Version<'a>>,
    /// Has the inputs of both, and allows those that both allow.
    pub process: Process,
    pub results: Vec<Shared>,
    /// All that a step in prose may read and change.
    pub variables: Vec<Shared>,
    /// Why the inputs that are compared are not all.
    pub gaps: Vec<Finding>,
    /// The keys of steps, each with a variable that it shows and that the results do not vouch for.
    pub told: Set<(String, String)>,
}

impl Version<'_> {
    /// Whether a run through `step` rests on a guess, and so shows no difference.
    pub fn is_guess(&self, step: TransitionId, state: &State) -> bool {
        self.net.transitions[step].doubt.as_ref().is_some_and(|doubt| match doubt.code {
            Code::InformalAction | Code::InformalGuard => false,
            Code::Unsupported => self.is_unread,
            _ => crate::logic::Evaluator::new(state).truth(&doubt.when) != Ok(false),
        })
    }

    /// Its own initial state, from that of both.
    pub fn initial(&self, shared: &State) -> State {
        let own = self.net.process.initial().map(|(_, var)| var);
        own.filter_map(|var| Some((var.clone(), shared.get(self.inputs.get(var)?)?.clone())))
            .collect()
    }
}

impl<'a> Versions<'a> {
    /// `is_specified` says that the programs have a process. Fails if their inputs have nothing in common.
    pub fn new(
        contexts: Both<Context<'a>>,
        programs: Both<&Program<'a>>,
        is_specified: bool,
    ) -> Result<Self, Box<Finding>> {
        let each = Both::of(|side| {
            let net = Net::of(programs[side]);
            Version {
                activity: programs[side].routines[crate::base::Id::new(0)].activity,
                labels: labels(contexts[side], programs[side], &net),
                net,
                inputs: Map::default(),
                is_unread: false,
            }
        });
        let process = Process::unconstrained();
        let (results, variables, gaps, told) = Default::default();
        let mut this = Self { each, process, results, variables, gaps, told };
        this.share_inputs(is_specified)?;
        this.variables =
            this.shared(|version| version.net.variables.iter().map(|(var, _)| var).collect());
        this.results =
            if is_specified { this.specified_results() } else { this.assigned_results() };
        if !is_specified {
            this.share_words();
        }
        this.told = this.each.iter().flat_map(|version| this.told_in(version)).collect();
        this.gaps.extend(this.uncompared(is_specified));
        Ok(this)
    }

    /// Values that reach the outside, and that neither a result nor a step holds against the other version.
    fn uncompared(&self, is_specified: bool) -> Option<Finding> {
        let open = |message: String, help: &str| Finding::new(Code::Undecided, message).help(help);
        let mut labels = self.each.iter().flat_map(|version| version.labels.rows().flatten());
        if let Some(label) = labels.find(|label| label.overwrites) {
            let message = format!("`{}` changes a variable that it has just shown", label.shown);
            return Some(open(message, "give the output a step of its own"));
        }
        let lone = |net: &Net| {
            let lone = self.variables.iter().filter(|own| own.vars.iter().any(Option::is_none));
            let mut lone =
                lone.filter(|own| self.results.iter().all(|result| result.name != own.name));
            let is_last = |var: &Var| var.symbol().scope == 0 && is_left_over(net, var);
            lone.find(|own| own.vars.iter().flatten().any(is_last)).filter(|_| !is_specified)
        };
        let (old, new) = (lone(&self.each.old.net)?, lone(&self.each.new.net)?);
        let message = format!("`{}` may be a result that is now called `{}`", old.name, new.name);
        Some(open(message, "give both the same name, or name the results in a specification"))
    }

    /// A result vouches for what is shown of it where the run then goes straight to its end.
    fn told_in(&self, Version { net, labels, .. }: &Version) -> Vec<(String, String)> {
        let mut tellers: Map<&str, Vec<(TransitionId, &String)>> = Map::default();
        for (step, label) in labels.iter().filter_map(|(step, own)| Some((step, own.as_ref()?))) {
            label
                .tells
                .iter()
                .for_each(|own| tellers.entry(own).or_default().push((step, &label.key)));
        }
        let mut told = Vec::new();
        for Shared { name, .. } in &self.variables {
            let Some(tellers) = tellers.get(name.as_str()) else { continue };
            let writes = |step: &Transition| step.written().any(|var| var.name() == name);
            if !net.transitions.rows().any(writes) {
                continue;
            }
            let is_plain = |step: &&Transition| {
                !writes(step) && step.takes.iter().all(|&own| net.places[own].takers.len() == 1)
            };
            let ends = net.transitions.rows().filter(|own| own.gives.is_empty()).filter(is_plain);
            let late = closure(ends.flat_map(|own| own.takes.clone()), |place| {
                let givers = net.places[place].givers.iter().map(|&own| &net.transitions[own]);
                givers.filter(is_plain).flat_map(|own| own.takes.clone()).collect::<Vec<_>>()
            });
            let vouches = net.notes.sequential && self.results.iter().any(|own| own.name == *name);
            for &(step, key) in tellers {
                if !vouches || net.transitions[step].gives.iter().any(|own| !late.contains(own)) {
                    told.push((key.clone(), name.clone()));
                }
            }
        }
        told
    }

    fn share_inputs(&mut self, is_specified: bool) -> Result<(), Box<Finding>> {
        let mut inputs: OrderedMap<String, Variable> = OrderedMap::default();
        let mut demands = Vec::new();
        for side in [Side::New, Side::Old] {
            for (own, var) in self.each[side].net.process.initial() {
                let known = inputs.entry(own.name.clone()).or_insert_with(|| own.clone());
                let is_optional = known.initial.as_ref().is_some_and(|var| var.flag().is_some());
                if known.ty == own.ty && is_optional == var.flag().is_some() {
                    continue;
                }
                let message =
                    format!("the input `{}` was `{}`, and is now `{}`", own.name, own.ty, known.ty);
                let finding = Finding::new(Code::Undecided, message)
                    .help("give it one type, in a specification or under [locals] in the glossary");
                let joined =
                    known.ty.join(&own.ty).filter(|_| !is_optional && var.flag().is_none());
                let Some(joined) = joined else { return Err(finding.into()) };
                let types = [known.ty.clone(), own.ty.clone()];
                // Only whole numbers mean something to a version that has no others.
                let narrower = types.iter().find(|ty| joined.is_wider_than(ty)).map(Type::carrier);
                self.gaps.extend((is_specified || narrower.is_some()).then_some(finding));
                *known = Variable::new(&own.name, known.role, narrower.unwrap_or(joined));
                let var = known.initial.iter().filter(|_| is_specified);
                demands.extend(var.flat_map(|var| types.iter().map(|ty| ty.admits(var.term()))));
            }
        }
        for side in Side::BOTH {
            let Version { net: Net { process, .. }, inputs: own, .. } = &mut self.each[side];
            let shared = |name| inputs.get(name).and_then(|known: &Variable| known.initial.clone());
            *own = process
                .initial()
                .filter_map(|(v, var)| Some((var.clone(), shared(&v.name)?)))
                .collect();
            let assumed = process.invariants.iter().filter(|_| process.assumes_invariants);
            let all = assumed.map(|invariant| &invariant.before).chain([&process.pre]);
            demands.extend(all.map(|term| term.rename(|var| own.get(var).cloned())));
        }
        let as_input = |own: Variable| Variable { role: Role::Input, ..own };
        self.process.variables = inputs.into_values().map(as_input).collect();
        self.process.pre = Term::and(demands);
        Ok(())
    }

    /// The variables that `of` gives for each version, paired by name.
    fn shared(&self, of: impl for<'v> Fn(&'v Version) -> Vec<&'v Var>) -> Vec<Shared> {
        let mut all: OrderedMap<(&str, u32), Both<Option<Var>>> = OrderedMap::default();
        for side in [Side::New, Side::Old] {
            for var in of(&self.each[side]) {
                all.entry((var.name(), var.symbol().scope)).or_default()[side] = Some(var.clone());
            }
        }
        let inputs: Map<&str, &Var> =
            self.process.initial().map(|(own, var)| (&*own.name, var)).collect();
        let shared = |((name, scope), vars): ((&str, u32), _)| {
            let initial = inputs.get(name).filter(|_| scope == 0).map(|&var| var.clone());
            Shared { name: name.to_owned(), vars, initial }
        };
        all.into_iter().map(shared).collect()
    }

    fn specified_results(&self) -> Vec<Shared> {
        let variables = self.each.iter().flat_map(|version| &version.net.process.variables);
        let names: Set<&str> =
            variables.filter(|own| own.is_result()).map(|own| &*own.name).collect();
        let mut all =
            self.shared(|version| version.net.variables.iter().map(|(var, _)| var).collect());
        all.retain(|own| {
            names.contains(&*own.name)
                && own.vars.iter().flatten().all(|var| var.symbol().scope == 0)
        });
        all
    }

    /// Every assigned variable, but for a helper that only one version has and reads.
    fn assigned_results(&self) -> Vec<Shared> {
        let steps = || self.each.iter().flat_map(|version| version.net.transitions.rows());
        let written: Set<&Var> = steps().flat_map(Transition::written).collect();
        let read: Set<Var> = steps().flat_map(reads).collect();
        let mut all = self.shared(|version| {
            let vars = version.net.variables.iter().map(|(var, _)| var);
            vars.filter(|var| var.symbol().scope == 0 && var.is_named()).collect()
        });
        all.retain(|Shared { vars, initial, .. }| {
            let is_helper = initial.is_none()
                && vars.iter().any(Option::is_none)
                && vars.iter().flatten().any(|var| read.contains(var));
            !is_helper && vars.iter().flatten().any(|var| written.contains(var))
        });
        all
    }

    /// Lets each version read the words that only the other compares with.
    fn share_words(&mut self) {
        let joined = |own: &Shared| {
            let vars = own.vars.clone().all()?;
            let ty = vars.new.ty().join(vars.old.ty()).filter(|ty| matches!(ty, Type::Enum(_)))?;
            Some([(vars.old, ty.clone()), (vars.new, ty)])
        };
        let types: Map<Var, Type> = self.variables.iter().filter_map(joined).flatten().collect();
        for side in Side::BOTH {
            for statement in
                self.each[side].net.transitions.rows_mut().flat_map(|step| &mut step.statements)
            {
                let Statement::Choose { vars, .. } = statement else { continue };
                for (var, ty) in vars {
                    *ty = types.get(var).unwrap_or(ty).clone();
                }
            }
        }
    }

    pub fn inputs(&self) -> Vec<Var> {
        self.process.initial().map(|(_, var)| var.clone()).collect()
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let steps = self.each.iter().flat_map(|version| version.net.transitions.rows());
        steps.flat_map(Transition::terms).chain([&self.process.pre])
    }

    /// Whether some step may change variables in a way that nothing explains.
    pub fn has_open_steps(&self) -> bool {
        let has = |Version { net, .. }: &Version| {
            net.transitions.ids().any(|step| net.is_unexplained(step))
        };
        !self.variables.is_empty() && self.each.iter().any(has)
    }

    /// The results of a run of `side` from `initial` that has come to `state`.
    pub fn results_in(&self, side: Side, initial: &State, state: &State) -> Vec<Option<Value>> {
        let value = |own: &Shared| match &own.vars[side] {
            Some(var) => state.get(var).cloned(),
            None => initial.get(own.initial.as_ref()?).cloned(),
        };
        self.results.iter().map(value).collect()
    }

    /// `run` for a reader, with the inputs and the results of both versions.
    pub fn shown(&self, side: Side, initial: &State, run: &Run) -> Counterexample {
        const MOST_STEPS: usize = 200;
        let named = |(own, value): (&Shared, Option<Value>)| {
            let ty = own.vars[side].as_ref().map(Var::ty);
            (
                own.name.clone(),
                value.map(|value| ty.map_or(value.clone(), |ty| ty.labelled(&value))),
            )
        };
        let results = self.results.iter().zip(self.results_in(side, initial, &run.state));
        Counterexample {
            initial: initial_values(&self.process, initial),
            last: Values(results.map(named).collect()),
            ..run.trace(&self.each[side].net, MOST_STEPS)
        }
    }
}

/// The variables that `step` looks at, and does not merely leave as they are.
fn reads(step: &Transition) -> Vec<Var> {
    let terms = step.statements.iter().flat_map(|statement| match statement {
        Statement::AssignIf { when, value, .. } => vec![when, value],
        other => other.terms(),
    });
    Term::subterms(terms.chain([&step.guard])).into_iter().filter_map(Term::as_var).collect()
}
