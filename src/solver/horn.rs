//! Z3's Horn engine, as a source of proposals. What it returns is checked like any other.

use z3::ast::{Ast, Bool, Dynamic};
use z3::{FuncDecl, SatResult, Solver, Sort};

use super::budget::Engine;
use super::encode::Encoder;
use super::model::numeral;
use super::{Prover, paid_check, params};
use crate::base::deep;
use crate::logic::{Op, Term, Type, Value, Var};

/// An unknown condition over these variables.
pub type Predicate = Vec<Var>;

/// A predicate, by its position, and its arguments.
type Atom = (usize, Vec<Term>);

/// `given` and `condition` imply `then`, or are impossible if there is none.
pub struct Clause {
    pub given: Option<Atom>,
    pub condition: Term,
    pub then: Option<Atom>,
}

impl Prover {
    /// Conditions for the `predicates` that may make all `clauses` true.
    pub fn solve_horn(
        &mut self,
        predicates: &[Predicate],
        clauses: &[Clause],
    ) -> Option<Vec<Term>> {
        let mut atoms = clauses
            .iter()
            .flat_map(|clause| clause.given.iter().chain(&clause.then))
            .flat_map(|(_, args)| args);
        if atoms.any(Term::has_data) || clauses.iter().any(|clause| clause.condition.has_data()) {
            return None;
        }
        let mut encoder = Encoder::default();
        let declare = |(at, vars): (usize, &Predicate)| {
            let sorts: Vec<Sort> =
                vars.iter().map(|var| encoder.encode(var.term()).0.dynamic().get_sort()).collect();
            FuncDecl::new(
                format!("invariant{at}"),
                &sorts.iter().collect::<Vec<_>>(),
                &Sort::bool(),
            )
        };
        let declared: Vec<FuncDecl> = predicates.iter().enumerate().map(declare).collect();
        let atom = |encoder: &mut Encoder, (at, args): &Atom| {
            let typed = args.iter().zip(predicates.get(*at)?);
            let args: Vec<Dynamic> = typed
                .map(|(arg, var)| encoder.encode(arg).0.carried_by(var.ty()).dynamic())
                .collect();
            declared
                .get(*at)?
                .apply(&args.iter().map(|arg| arg as &dyn Ast).collect::<Vec<_>>())
                .as_bool()
        };
        let mut rules = Vec::new();
        for Clause { given, condition, then } in clauses {
            let (body, hard) = encoder.condition(condition);
            if hard {
                return None;
            }
            let given_atom = given
                .as_ref()
                .map_or(Some(Bool::from_bool(true)), |given| atom(&mut encoder, given))?;
            let head = then
                .as_ref()
                .map_or(Some(Bool::from_bool(false)), |then| atom(&mut encoder, then))?;
            let terms = given.iter().chain(then).flat_map(|(_, args)| args).chain([condition]);
            let vars = Term::subterms(terms).into_iter().filter(|term| term.as_var().is_some());
            let vars: Vec<Dynamic> = vars.map(|var| encoder.encode(var).0.dynamic()).collect();
            let rule = Bool::and(&[given_atom, body]).implies(head);
            rules.push(z3::ast::forall_const(
                &vars.iter().map(|var| var as &dyn Ast).collect::<Vec<_>>(),
                &[],
                &rule,
            ));
        }
        // Global guidance helps where plain Spacer counts up to a constant, and hurts elsewhere.
        let model =
            [true, false].into_iter().find_map(|global| self.horn_model(&rules, global))??;
        let solution = |(at, vars): (usize, &Predicate)| {
            let applied =
                atom(&mut encoder, &(at, vars.iter().map(|var| var.term().clone()).collect()))?;
            let conjuncts = model.eval(&applied, false).map(|solved| conjuncts(&solved.into()))?;
            Some(Term::and(conjuncts.iter().filter_map(|part| decode(part, &encoder))))
        };
        predicates.iter().enumerate().map(solution).collect()
    }

    /// `None` if Z3 gives up, and `Some(None)` if the clauses have no solution.
    fn horn_model(&mut self, rules: &[Bool], global: bool) -> Option<Option<z3::Model>> {
        const SHARE: f64 = 0.35;
        let solver = Solver::new_for_logic("HORN").filter(|_| !self.is_exhausted())?;
        let allowance = self.budget.allowance(Engine::Horn, SHARE, false);
        let mut params = params(allowance);
        params.set_bool("fp.spacer.global", global);
        // These would remove predicates and bring them back with quantifiers.
        for transformation in ["inline_linear", "inline_eager", "slice"] {
            params.set_bool(format!("fp.xform.{transformation}"), false);
        }
        solver.set_params(&params);
        rules.iter().for_each(|rule| solver.assert(rule));
        match paid_check(&solver, Engine::Horn, allowance, &mut self.budget) {
            SatResult::Sat => Some(solver.get_model()),
            SatResult::Unsat => Some(None),
            SatResult::Unknown => None,
        }
    }
}

fn conjuncts(formula: &Dynamic) -> Vec<Dynamic> {
    match formula.safe_decl() {
        Ok(function) if function.name() == "and" => {
            formula.children().iter().flat_map(conjuncts).collect()
        }
        _ => vec![formula.clone()],
    }
}

/// Operators are told by their SMT-LIB names, which, unlike their kinds, every version shares.
fn decode(formula: &Dynamic, encoder: &Encoder) -> Option<Term> {
    if let Some(number) = numeral(formula) {
        return Some(Term::number(number));
    }
    let name = formula.safe_decl().ok()?.name();
    if let Some(var) = encoder.vars.get(&name) {
        return Some(match var.ty() {
            Type::Enum(names) => names.iter().fold(Term::int(-1), |rest, name| {
                let code = encoder.names.get_index_of(name).map_or(-1, |code| code as i64);
                var.term()
                    .equals(&Term::value(Value::Enum(name.clone())))
                    .choose(&Term::int(code), &rest)
            }),
            _ => var.term().clone(),
        });
    }
    let args: Vec<Term> =
        deep(|| formula.children().iter().map(|arg| decode(arg, encoder)).collect::<Option<_>>())?;
    let chained = |op| args.iter().cloned().reduce(|a, b| Term::binary(op, &a, &b));
    let op = match (name.as_str(), args.len()) {
        ("true" | "false", 0) => return Some(Term::bool(name == "true")),
        ("to_real", 1) => return args.into_iter().next(),
        ("-", 1) => Op::Neg,
        ("+", _) => return chained(Op::Add),
        ("-", _) => return chained(Op::Sub),
        ("*", _) => return chained(Op::Mul),
        ("and", _) => Op::And,
        ("or", _) => Op::Or,
        ("not", 1) => Op::Not,
        ("=>", 2) => Op::Implies,
        ("if" | "ite", 3) => Op::If,
        ("=", 2) => Op::Eq,
        ("<", 2) => Op::Lt,
        ("<=", 2) => Op::Le,
        (">", 2) => Op::Gt,
        (">=", 2) => Op::Ge,
        ("div", 2) => Op::Div,
        ("mod", 2) => Op::Mod,
        _ => return None,
    };
    Some(Term::app(op, args))
}
