//! Temporal formulas over tags, and what their shape allows a search to leave out.

/// The tags of one step, each as the bit of its position in a template.
pub type Letter = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runs {
    /// The one run that an LTL formula is about.
    This,
    All,
    Some,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    True,
    Tag(usize),
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Next(Runs, Box<Formula>),
    Until(Runs, Box<Formula>, Box<Formula>),
    /// False at a run's first position. INVARIANT: no part of this or of a `Since` looks ahead.
    Previous(Box<Formula>),
    /// The second held at some position up to this one, and the first at each one after that.
    Since(Box<Formula>, Box<Formula>),
}

use Formula::*;

use crate::logic::Term;

impl Runs {
    fn dual(self) -> Self {
        match self {
            Self::This => Self::This,
            Self::All => Self::Some,
            Self::Some => Self::All,
        }
    }
}

impl Formula {
    pub fn negated(self) -> Self {
        if let Not(inner) = self { *inner } else { Not(self.into()) }
    }

    pub fn and(self, other: Self) -> Self {
        And(self.into(), other.into())
    }

    pub fn implies(self, other: Self) -> Self {
        self.and(other.negated()).negated()
    }

    pub fn until(self, runs: Runs, goal: Self) -> Self {
        Until(runs, self.into(), goal.into())
    }

    /// `other` holds up to and including the first step at which this does, if there is one.
    pub fn releases(self, runs: Runs, other: Self) -> Self {
        self.negated().until(runs.dual(), other.negated()).negated()
    }

    /// What its outermost operator applies to.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (first, second) = match self {
            True | Tag(_) => (None, None),
            Not(a) | Next(_, a) | Previous(a) => (Some(&**a), None),
            And(a, b) | Until(_, a, b) | Since(a, b) => (Some(&**a), Some(&**b)),
        };
        first.into_iter().chain(second)
    }

    /// The same operator, applied to what `new` makes of each part.
    pub fn with_parts(&self, new: &mut dyn FnMut(&Self) -> Self) -> Self {
        let mut part = |own: &Self| Box::new(crate::base::deep(|| new(own)));
        match self {
            True | Tag(_) => self.clone(),
            Not(a) => Not(part(a)),
            And(a, b) => And(part(a), part(b)),
            Next(runs, a) => Next(*runs, part(a)),
            Until(runs, a, b) => Until(*runs, part(a), part(b)),
            Previous(a) => Previous(part(a)),
            Since(a, b) => Since(part(a), part(b)),
        }
    }

    /// The tag `b`, if it says just that each `a` is followed by a `b`.
    pub fn response(&self) -> Option<usize> {
        let tags = || (0..Letter::BITS as usize).filter(|at| self.tags() >> at & 1 == 1);
        let later = |goal| True.until(Runs::This, goal);
        let follows = |a, b| later(Tag(a).implies(later(Tag(b))).negated()).negated();
        tags().find(|&b| tags().any(|a| *self == follows(a, b)))
    }

    pub fn size(&self) -> usize {
        1 + self.parts().map(Self::size).sum::<usize>()
    }

    /// The tags that it mentions.
    pub fn tags(&self) -> Letter {
        match self {
            Tag(at) => 1 << at,
            _ => self.parts().fold(0, |all, part| all | part.tags()),
        }
    }

    pub fn has_past(&self) -> bool {
        matches!(self, Previous(_) | Since(..)) || self.parts().any(Self::has_past)
    }

    pub fn has_future(&self) -> bool {
        matches!(self, Next(..) | Until(..)) || self.parts().any(Self::has_future)
    }

    /// The same for runs that have a further position before their first, which its past must not see.
    pub fn after_a_blank(&self) -> Self {
        let in_run = |part: Box<Self>| Box::new(part.and(Previous(True.into())));
        match self.with_parts(&mut Self::after_a_blank) {
            Previous(a) => Previous(in_run(a)),
            Since(a, b) => Since(a, in_run(b)),
            other => other,
        }
    }

    /// Its truth in one state, if it is timeless.
    pub fn holds(&self, tag: &mut impl FnMut(usize) -> Option<bool>) -> Option<bool> {
        match self {
            True => Some(true),
            Tag(at) => tag(*at),
            Not(inner) => inner.holds(tag).map(|truth| !truth),
            And(a, b) => Some(a.holds(tag)? && b.holds(tag)?),
            Next(..) | Until(..) | Previous(_) | Since(..) => None,
        }
    }

    /// The same as a term.
    pub fn as_term(&self, tag: &dyn Fn(usize) -> Term) -> Option<Term> {
        match self {
            True => Some(Term::bool(true)),
            Tag(at) => Some(tag(*at)),
            Not(inner) => Some(inner.as_term(tag)?.negated()),
            And(a, b) => Some(a.as_term(tag)?.both(&b.as_term(tag)?)),
            Next(..) | Until(..) | Previous(_) | Since(..) => None,
        }
    }

    /// Its truth at every position of every run that lacks the tags `absent`, if that settles it.
    pub fn without(&self, absent: Letter) -> Option<bool> {
        match self {
            True => Some(true),
            Tag(at) => (absent >> at & 1 == 1).then_some(false),
            Not(inner) => inner.without(absent).map(|truth| !truth),
            And(a, b) => match (a.without(absent), b.without(absent)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (a, b) => a.and(b),
            },
            Next(_, goal) | Until(_, _, goal) | Since(_, goal) => goal.without(absent),
            Previous(inner) => inner.without(absent).filter(|truth| !truth),
        }
    }

    /// That no run comes to this.
    pub fn never(self) -> Self {
        True.until(Runs::This, self).negated()
    }

    /// What no run may come to, if it says just that.
    pub fn forbidden(&self) -> Option<&Self> {
        let Not(inner) = self else { return None };
        match &**inner {
            Until(Runs::Some | Runs::This, before, goal) if **before == True => Some(goal),
            _ => None,
        }
    }

    /// What some run must come to, if it says just that, and one position shows it.
    pub fn goal(&self) -> Option<&Self> {
        match self {
            Until(Runs::Some, before, goal) if **before == True && goal.is_timeless() => Some(goal),
            _ => None,
        }
    }

    /// It as it is read at a blank before the first position. What some run can do, it may do from any first position.
    pub fn at_blank_before(&self) -> Self {
        match self {
            Not(inner) => inner.at_blank_before().negated(),
            And(a, b) if self.has_quantifier() => a.at_blank_before().and(b.at_blank_before()),
            Until(Runs::Some, ..) | Next(Runs::Some, _) => Next(Runs::Some, self.clone().into()),
            _ => Next(Runs::All, self.clone().into()),
        }
    }

    /// The same over other numbers for its tags.
    pub fn renumbered(&self, new: &dyn Fn(usize) -> usize) -> Self {
        match self {
            Tag(at) => Tag(new(*at)),
            _ => self.with_parts(&mut |part| part.renumbered(new)),
        }
    }

    /// The formula of CTL that says the same as this one of LTL, if its shape shows one.
    pub fn as_branching(&self) -> Option<Self> {
        Some(self.of_all_runs(Runs::All)).filter(Self::is_linear)
    }

    fn of_all_runs(&self, all: Runs) -> Self {
        let (part, or_all) = (
            |own: &Self| Box::new(own.of_all_runs(all)),
            |runs| if runs == Runs::This { all } else { runs },
        );
        match self {
            True | Tag(_) | Previous(_) | Since(..) => self.clone(),
            Not(inner) => Not(inner.of_all_runs(all.dual()).into()),
            And(a, b) => And(part(a), part(b)),
            Next(runs, inner) => Next(or_all(*runs), part(inner)),
            Until(runs, a, b) => Until(or_all(*runs), part(a), part(b)),
        }
    }

    /// Whether a run that lacks this `truth` of it shows that after some steps.
    pub fn is_safety(&self, truth: bool) -> bool {
        match self {
            True | Tag(_) | Previous(_) | Since(..) => true,
            Not(inner) => inner.is_safety(!truth),
            Next(_, inner) => inner.is_safety(truth),
            And(a, b) => a.is_safety(truth) && b.is_safety(truth),
            Until(_, a, b) => !truth && a.is_safety(truth) && b.is_safety(truth),
        }
    }

    pub fn is_timeless(&self) -> bool {
        !self.has_future() && !self.has_past()
    }

    /// Its truth at a step without a tag, if that step alone settles it.
    pub fn at_blank(&self) -> Option<bool> {
        match self {
            True => Some(true),
            Tag(_) => Some(false),
            Not(inner) => inner.at_blank().map(|truth| !truth),
            And(a, b) => match (a.at_blank(), b.at_blank()) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (a, b) => a.and(b),
            },
            Next(..) | Until(..) | Previous(_) | Since(..) => None,
        }
    }

    /// Whether it holds exactly if every run satisfies it with its quantifiers left out.
    pub fn is_linear(&self) -> bool {
        self.speaks_of_all(true)
    }

    fn speaks_of_all(&self, positive: bool) -> bool {
        let is_all = |runs| runs == Runs::This || (runs == Runs::All) == positive;
        match self {
            True | Tag(_) | Previous(_) | Since(..) => true,
            Next(Runs::This, _) | Until(Runs::This, ..) => true,
            Not(inner) => inner.speaks_of_all(!positive),
            And(a, b) => {
                a.speaks_of_all(positive)
                    && b.speaks_of_all(positive)
                    && (positive || !a.has_quantifier() || !b.has_quantifier())
            }
            Next(runs, inner) => is_all(*runs) && inner.speaks_of_all(positive),
            Until(runs, a, b) => {
                is_all(*runs)
                    && !a.has_future()
                    && if positive { !b.has_future() } else { b.speaks_of_all(false) }
            }
        }
    }

    pub fn has_quantifier(&self) -> bool {
        match self {
            True | Tag(_) | Previous(_) | Since(..) => false,
            Not(inner) => inner.has_quantifier(),
            And(a, b) => a.has_quantifier() || b.has_quantifier(),
            Next(runs, _) | Until(runs, ..) => *runs != Runs::This,
        }
    }

    /// Whether untagged steps after the first can be added to a run, or taken out, without changing its truth.
    pub fn ignores_blanks(&self) -> bool {
        match self {
            True | Tag(_) => true,
            Not(inner) => inner.ignores_blanks(),
            And(a, b) => a.ignores_blanks() && b.ignores_blanks(),
            Next(_, inner) => inner.skips_blanks(),
            Until(..) => self.skips_blanks(),
            // A blank leaves such a `Since` as it was, and it is false until the first tag.
            Since(a, b) => a.is_at_blanks(true) && b.is_at_blanks(false),
            Previous(inner) => matches!(**inner, Since(..)) && inner.ignores_blanks(),
        }
    }

    /// Whether it has this `truth` at each blank, and ignores blanks elsewhere.
    fn is_at_blanks(&self, truth: bool) -> bool {
        self.at_blank() == Some(truth) && self.ignores_blanks()
    }

    /// The same, at the first step too.
    fn skips_blanks(&self) -> bool {
        match self {
            True => true,
            Tag(_) | Next(..) | Previous(_) | Since(..) => false,
            Not(inner) => inner.skips_blanks(),
            And(a, b) => a.skips_blanks() && b.skips_blanks(),
            Until(_, a, b) if a.is_at_blanks(true) => b.is_at_blanks(false) || b.skips_blanks(),
            Until(_, a, b) => a.skips_blanks() && b.skips_blanks(),
        }
    }

    /// Whether it is `AG(p -> EF q)`, for conditions that only a tagged step can meet.
    pub fn is_possibility(&self) -> bool {
        let never = |formula: &'_ Self| match formula {
            Not(inner) => match &**inner {
                Until(Runs::Some, before, goal) if **before == True => Some(goal.clone()),
                _ => None,
            },
            _ => None,
        };
        let is_event = |formula: &Self| formula.is_timeless() && formula.at_blank() == Some(false);
        matches!(never(self).as_deref(), Some(And(p, rest)) if is_event(p) && never(rest).is_some_and(|q| is_event(&q)))
    }
}
