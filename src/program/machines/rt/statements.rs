//! The statements of C++ as actions.

use num_traits::ToPrimitive;

use super::data::{Datum, Kind, Opaque, Scalar, Shape, literal, whole};
use super::lowering::{Jumps, Life, Lowered, Lowering, OTHER_TEXT};
use super::pruning::flattened;
use crate::base::deep;
use crate::logic::{Op, Term, Var};
use crate::model::capsule::Member;
use crate::program::Statement;
use crate::program::code::c_family::body::{self, Code, Declaration, Loop};
use crate::program::code::c_family::words;
use crate::program::machines::{Action, VariableKind};
use crate::sofl::syntax::Expr;

/// That none of the `flags` is raised.
fn goes_on<const N: usize>(flags: [&Option<Var>; N]) -> Term {
    Term::and(flags.into_iter().flatten().map(|flag| flag.term().negated()))
}

fn lower(flag: &Option<Var>) -> Option<Action> {
    Some(Action::Do(Statement::Assign(flag.clone()?, Term::bool(false))))
}

impl<'m> Lowering<'_, 'm> {
    /// The whole of the function at hand.
    pub fn body(&mut self, codes: &[Code]) -> Lowered<()> {
        let (actions, ()) = self.apart(|this| this.block(codes))?;
        if self.function.jumps.broke.is_some() || self.function.jumps.continued.is_some() {
            return self.unsupported("`break` or `continue` outside a loop");
        }
        self.out.extend(lower(&self.function.jumps.returned).into_iter().chain(actions));
        Ok(())
    }

    /// The value of a guard, which may lack its `return`.
    pub fn guard(&mut self, codes: &[Code]) -> Lowered<Term> {
        if let [Code::Return(Some(value)) | Code::Evaluate(value)] = codes {
            return self.evaluate_as(value, &Kind::Bool);
        }
        let var = self.variable("the guard's result", &Kind::Bool, Life::Unset);
        let (term, cells) = (var.term().clone(), vec![(Term::bool(true), var)]);
        self.function.result =
            Datum::Scalar(Scalar { term: term.clone(), kind: Kind::Bool, cells });
        self.body(codes).map(|()| term)
    }

    fn block(&mut self, codes: &[Code]) -> Lowered<()> {
        let outer = self.function.locals.len();
        self.sequence(codes)?;
        self.function.locals.truncate(outer);
        Ok(())
    }

    fn sequence(&mut self, codes: &[Code]) -> Lowered<()> {
        let mut may_have_left = false;
        for code in codes {
            let Jumps { returned, broke, continued } = &self.function.jumps;
            let test = if may_have_left {
                goes_on([returned, broke, continued])
            } else {
                Term::bool(true)
            };
            let (actions, ()) = self.apart(|this| this.statement(code))?;
            self.branch(test, actions, Vec::new());
            may_have_left |= jumps(code);
        }
        Ok(())
    }

    pub fn raise(&mut self, flag: fn(&mut Jumps) -> &mut Option<Var>) {
        let known = flag(&mut self.function.jumps).clone();
        let var = known.unwrap_or_else(|| self.variable("a jump", &Kind::Bool, Life::Given));
        self.assign(&var, Term::bool(true));
        *flag(&mut self.function.jumps) = Some(var);
    }

    fn statement(&mut self, code: &Code) -> Lowered<()> {
        match code {
            Code::Evaluate(expr) => {
                self.span = expr.span.clone();
                // A name on its own can only be a macro, or prose.
                let is_name = expr.as_name().is_some() && expr.parts.is_empty();
                if matches!(self.evaluate(expr)?, Datum::Opaque(_)) && is_name {
                    return self.unsupported("a statement that is only a name");
                }
            }
            Code::Declare(all) => {
                all.iter().try_for_each(|declaration| self.declare(declaration))?
            }
            Code::Block(codes) => self.block(codes)?,
            Code::If(test, then, otherwise) => {
                let test = self.evaluate_as(test, &Kind::Bool)?;
                let (then, ()) = self.apart(|this| this.block(std::slice::from_ref(then)))?;
                let (otherwise, ()) =
                    self.apart(|this| this.block(std::slice::from_ref(otherwise)))?;
                self.branch(test, then, otherwise);
            }
            Code::Loop(own) => self.repeat(own)?,
            Code::Switch(subject, arms) => self.switch(subject, arms)?,
            Code::Return(value) => {
                if let Some(value) = value {
                    self.store_expression(&self.function.result.clone(), value)?;
                }
                self.raise(|jumps| &mut jumps.returned);
            }
            Code::Break => self.raise(|jumps| &mut jumps.broke),
            Code::Continue => self.raise(|jumps| &mut jumps.continued),
        }
        Ok(())
    }

    fn repeat(&mut self, own: &Loop) -> Lowered<()> {
        let jumps = &mut self.function.jumps;
        let outer = (jumps.broke.take(), jumps.continued.take());
        let (prepare, test) = self.apart(|this| match &own.test {
            Some(test) => this.evaluate_as(test, &Kind::Bool),
            None => Ok(Term::bool(true)),
        })?;
        // What the test does first stands before the loop, and again at the end of each turn.
        self.work += flattened(&prepare).len();
        let (body, ()) = self.apart(|this| this.block(std::slice::from_ref(&own.body)))?;
        let (step, _) =
            self.apart(|this| own.step.as_ref().map(|step| this.evaluate(step)).transpose())?;
        let jumps = &mut self.function.jumps;
        let (broke, continued) = (jumps.broke.take(), jumps.continued.take());
        (jumps.broke, jumps.continued) = outer;
        let returned = jumps.returned.clone().filter(|_| self::jumps(&own.body));
        let stays = goes_on([&returned, &broke]);
        let is_first =
            own.starts_untested.then(|| self.variable("a first turn", &Kind::Bool, Life::Given));
        let (turn, ()) = self.apart(|this| {
            this.out.extend(lower(&continued).into_iter().chain(lower(&is_first)).chain(body));
            this.branch(stays.clone(), [step, prepare.clone()].concat(), Vec::new());
            Ok(())
        })?;
        self.out.extend(lower(&broke));
        let test = match &is_first {
            Some(is_first) => {
                self.assign(is_first, Term::bool(true));
                Term::binary(Op::OrElse, is_first.term(), &test)
            }
            None => {
                self.out.extend(prepare);
                test
            }
        };
        self.out.push(Action::While(Term::binary(Op::AndThen, &stays, &test), turn));
        Ok(())
    }

    fn switch(&mut self, subject: &Expr, arms: &[(Option<Expr>, Vec<Code>)]) -> Lowered<()> {
        let subject = self.evaluate_as(subject, &Kind::Whole)?;
        let subject = self.held(subject, &Kind::Whole);
        let mut labels = Vec::new();
        for (value, _) in arms {
            let value =
                value.as_ref().map(|value| self.evaluate_as(value, &Kind::Whole)).transpose()?;
            labels.push(value.map(|value| subject.equals(&value)));
        }
        let is_default = Term::or(labels.iter().flatten().cloned()).negated();
        let (outer, locals) = (self.function.jumps.broke.take(), self.function.locals.len());
        let (actions, ()) = self.apart(|this| {
            // An arm runs if its label or an earlier one fits, and nothing has left since.
            let mut fitting = Vec::new();
            for ((_, codes), label) in arms.iter().zip(labels) {
                fitting.push(label.unwrap_or(is_default.clone()));
                let Jumps { returned, broke, continued } = &this.function.jumps;
                let runs = Term::or(fitting.clone()).both(&goes_on([returned, broke, continued]));
                let (arm, ()) = this.apart(|this| this.sequence(codes))?;
                this.branch(runs, arm, Vec::new());
            }
            Ok(())
        })?;
        self.function.locals.truncate(locals);
        let broke = std::mem::replace(&mut self.function.jumps.broke, outer);
        self.out.extend(lower(&broke).into_iter().chain(actions));
        Ok(())
    }

    pub fn store_expression(&mut self, target: &Datum<'m>, value: &Expr) -> Lowered<()> {
        match (target, value.as_name(), value.parts.as_slice()) {
            (Datum::Scalar(id), ..) if id.kind == Kind::Timer => self.set_timer(id, value),
            (_, Some("{}"), [_, values @ ..]) => {
                let places: Vec<&Datum> = match target {
                    Datum::Array(members) => members.iter().collect(),
                    Datum::Opaque(_) => values.iter().map(|_| target).collect(),
                    _ => vec![target],
                };
                if values.len() > places.len() {
                    return self.unsupported("a list with more values than places");
                }
                for (at, place) in places.into_iter().enumerate() {
                    match values.get(at) {
                        Some(value) => deep(|| self.store_expression(place, value))?,
                        None => self.store(place, Datum::whole(0))?,
                    }
                }
                Ok(())
            }
            _ => {
                let datum = self.evaluate(value)?;
                self.span = value.span.clone();
                self.store(target, datum)
            }
        }
    }

    fn declare(&mut self, Declaration { name, ty, sizes, values }: &Declaration) -> Lowered<()> {
        self.span = name.span.clone();
        if ty.ends_with('&') {
            return self.unsupported("a reference");
        }
        let mut shape = self.types.named(ty);
        for size in sizes.iter().rev() {
            let size = match (size, values.as_slice()) {
                (Some(size), _) => match self.evaluate(size)? {
                    Datum::Scalar(size) => size.term.as_number().and_then(|size| size.to_usize()),
                    _ => None,
                },
                (None, [list]) => list.parts.len().checked_sub(1),
                (None, _) => None,
            };
            shape = Shape::array(ty, size, shape);
        }
        // A local must not take a name that rules could mean.
        let own = format!("{} (local)", name.text);
        let place = match (&shape, values.as_slice()) {
            (_, [value]) if ty == "auto" => match self.evaluate(value)? {
                Datum::Scalar(value) => {
                    self.copy(&own, &Shape::Scalar(value.kind.clone()), Datum::Scalar(value))?
                }
                _ => return self.unsupported("`auto` for this value"),
            },
            (
                Shape::Scalar(
                    Kind::Bool | Kind::Whole | Kind::Unsigned(_) | Kind::Real | Kind::Enum(_),
                ),
                [],
            ) => {
                let place = self.allocate(&own, &shape, Life::Unset);
                let cells = place.leaves().into_iter().flat_map(|leaf| &leaf.cells);
                self.out.extend(cells.map(|(_, var)| Action::Do(Statement::Unset(var.clone()))));
                place
            }
            (Shape::Opaque(Opaque::Foreign | Opaque::Stream), [_, _, ..])
            | (Shape::Opaque(Opaque::Computed), [_, _, ..]) => {
                let arguments = self.arguments(values)?;
                self.foreign_call(ty, arguments)?;
                self.allocate(&own, &shape, Life::Given)
            }
            (_, [] | [_]) => {
                let place = self.allocate(&own, &shape, Life::Given);
                match values.first() {
                    Some(value) => self.store_expression(&place, value)?,
                    None => self.construct(&place, &shape)?,
                }
                place
            }
            _ => return self.unsupported("this constructor"),
        };
        self.function.locals.push((name.text.clone(), place));
        Ok(())
    }

    /// Gives a new object its defaults. A number without one may be any.
    pub fn construct(&mut self, place: &Datum<'m>, shape: &Shape<'m>) -> Lowered<()> {
        match (place, shape) {
            (Datum::Record(_, places), Shape::Record(_, fields)) => {
                for ((_, place), (member, shape)) in places.iter().zip(fields) {
                    self.start(member, place, shape)?;
                }
            }
            (Datum::Array(places), Shape::Array(_, one)) => {
                places.iter().try_for_each(|place| self.construct(place, one))?
            }
            (Datum::Scalar(own), _) => match own.kind {
                Kind::Text(true) => self.store(place, Datum::Literal(String::new()))?,
                Kind::Text(false) => {
                    self.store(place, Datum::of(literal(&OTHER_TEXT.into()), own.kind.clone()))?
                }
                Kind::Instance => self.store(place, Datum::of(whole(0), Kind::Instance))?,
                Kind::Timer => self.replace_timer(own, whole(0)),
                _ => {
                    let ty = self.type_of(&own.kind);
                    self.out.extend(
                        own.cells.iter().map(|(_, var)| Action::Read(var.clone(), ty.clone())),
                    );
                }
            },
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, member: &Member, place: &Datum<'m>, shape: &Shape<'m>) -> Lowered<()> {
        if member
            .default
            .iter()
            .flat_map(|default| words(default))
            .any(|word| word == "this" || self.node.capsule.acts_through(word))
        {
            return self.unsupported("handing on the capsule or a port");
        }
        let Some(default) = member.default.as_ref().filter(|_| !matches!(shape, Shape::Opaque(_)))
        else {
            return self.construct(place, shape);
        };
        let codes = body::parse(default.trim_start_matches('=')).unwrap_or_default();
        let (text, span) =
            (std::mem::replace(&mut self.function.text, default.clone()), self.span.clone());
        let started = match (codes.as_slice(), place) {
            // One value for an array is that of each member.
            ([Code::Evaluate(value)], Datum::Array(places)) => {
                places.iter().try_for_each(|place| self.store_expression(place, value))
            }
            ([Code::Evaluate(value)], _) => self.store_expression(place, value),
            _ => {
                self.span = 0..default.len();
                self.store(place, Datum::NOTHING)
            }
        };
        (self.function.text, self.span) = (text, span);
        started
    }

    /// Makes the capsule's attributes. What no constant gives them is left in `out`, for its start-up.
    pub fn attributes(&mut self) -> Lowered<()> {
        let classes = self.wiring.classes.lineage(self.node.capsule.class);
        for member in classes.flat_map(|class| &class.members) {
            let shape = self.types.of(member);
            let is_unset = member.default.is_none()
                && matches!(
                    shape,
                    Shape::Scalar(
                        Kind::Bool | Kind::Whole | Kind::Unsigned(_) | Kind::Real | Kind::Enum(_)
                    )
                );
            let place = self.allocate(
                &member.name,
                &shape,
                if is_unset { Life::KeptUnset } else { Life::Kept },
            );
            if !is_unset && !matches!(shape, Shape::Scalar(Kind::Timer)) {
                member.name.clone_into(&mut self.function.text);
                self.span = 0..member.name.len();
                self.start(member, &place, &shape)?;
            }
            self.members.push((member, if member.is_static { place.fixed() } else { place }));
        }
        for action in std::mem::take(&mut self.out) {
            match &action {
                Action::Do(Statement::Assign(var, value))
                    if let (Some(value), Some(own)) =
                        (value.as_value(), self.variables.get_mut(var.name()))
                        && own.kind != VariableKind::Temporary =>
                {
                    own.kind = VariableKind::Kept(Some(value.clone()))
                }
                _ => self.out.push(action),
            }
        }
        Ok(())
    }

    pub fn is_temporary(&self, var: &Var) -> bool {
        self.variables.get(var.name()).is_some_and(|own| own.kind == VariableKind::Temporary)
    }
}

/// Whether `code` has a `return`, `break`, `continue` or `exit`.
fn jumps(code: &Code) -> bool {
    deep(|| match code {
        Code::Evaluate(expr) => expr.parts.first().is_some_and(|own| own.as_name() == Some("exit")),
        Code::Declare(_) => false,
        Code::Block(codes) => codes.iter().any(jumps),
        Code::If(_, then, otherwise) => jumps(then) || jumps(otherwise),
        Code::Loop(own) => jumps(&own.body),
        Code::Switch(_, arms) => arms.iter().flat_map(|(_, codes)| codes).any(jumps),
        Code::Return(_) | Code::Break | Code::Continue => true,
    })
}
