//! Without a specification, a name that is read before it is assigned is an input.

use super::glossary::Section;
use super::lower::{FrameId, Lowering};
use crate::logic::{Op, OrderedMap, OrderedSet, Set, Type, Value};
use crate::model::{NodeIndex, NodeKind};
use crate::sofl::statement::Statement as Written;
use crate::sofl::syntax::{Expr, Form};
use crate::sofl::{Role, Variable, parse_type};

/// What an input of an enumeration is when it is none of the values that the diagram names.
const ANY_OTHER: &str = "any other";

impl Lowering<'_> {
    pub fn infer_inputs(&mut self) {
        let mut inputs: OrderedMap<String, Type> = OrderedMap::default();
        for frame in self.frames.ids() {
            let activity = self.frames[frame].activity;
            let mut uses = Uses::default();
            let mut readers: OrderedMap<String, Vec<(NodeIndex, usize)>> = OrderedMap::default();
            for node in activity.graph.node_indices() {
                let pieces = self.frames[frame].actions[node].pieces();
                let mut read = |expr: &Expr, at: usize, is_condition| {
                    uses.note(expr, is_condition);
                    expr.free_names()
                        .into_iter()
                        .filter(|name| !uses.operators.contains(*name))
                        .for_each(|name| {
                            readers.entry(name.to_owned()).or_default().push((node, at))
                        });
                };
                for (at, piece) in pieces.iter().enumerate().filter(|(_, piece)| piece.formal) {
                    match &piece.parsed {
                        Ok(Written::Assign { value, .. }) => read(value, at, false),
                        Ok(Written::Assert(condition)) => read(condition, at, true),
                        _ => {}
                    }
                }
                let (_, conditions) = self.expressions(frame, node);
                conditions
                    .iter()
                    .filter(|(_, formal)| *formal)
                    .for_each(|(expr, _)| read(expr, pieces.len(), true));
            }
            let is_pin = |name: &str| {
                activity.graph.node_weights().any(|n| n.kind == NodeKind::Pin && n.name == name)
            };
            for (name, readers) in readers {
                if self.is_read_unassigned(frame, &name, &readers) && !is_pin(&name) {
                    let entry = self.context.glossary.lookup(activity, Section::Locals, &[&name]);
                    let stated = entry.and_then(|entry| {
                        self.declarations(frame).resolve(&parse_type(&entry.value).ok()?).ok()
                    });
                    inputs
                        .entry(name.clone())
                        .or_insert_with(|| stated.unwrap_or_else(|| uses.type_of(&name)));
                }
            }
        }
        self.net.process.variables =
            inputs.into_iter().map(|(name, ty)| Variable::new(&name, Role::Input, ty)).collect();
    }

    /// Whether a token can reach one of `readers`, each a node and a position among its statements,
    /// with `name` not yet assigned.
    fn is_read_unassigned(
        &self,
        frame: FrameId,
        name: &str,
        readers: &[(NodeIndex, usize)],
    ) -> bool {
        let frame = &self.frames[frame];
        let first_write = |node: NodeIndex| {
            frame.actions[node].pieces().iter().position(|piece| piece.writes(name))
        };
        let (mut unassigned, mut passed) = (Set::default(), Set::default());
        let mut pending = frame.skeleton.starts.clone();
        while let Some(link) = pending.pop() {
            unassigned.insert(link);
            let node = frame.skeleton.links[link].to;
            let junction = &frame.skeleton.junctions[node];
            let lacks = junction
                .inputs
                .iter()
                .all(|group| group.iter().any(|link| unassigned.contains(link)));
            if lacks && passed.insert(node) && first_write(node).is_none() {
                pending.extend(junction.outgoing());
            }
        }
        readers.iter().any(|&(node, at)| {
            passed.contains(&node) && first_write(node).is_none_or(|write| at <= write)
        })
    }
}

/// What the uses of names say about their types.
#[derive(Default)]
struct Uses {
    types: OrderedMap<String, OrderedSet<Type>>,
    /// The names that are applied as operators.
    operators: Set<String>,
}

impl Uses {
    fn note(&mut self, expr: &Expr, is_condition: bool) {
        let mut add = |expr: &Expr, ty: Type| {
            if let Some(name) = expr.as_name() {
                self.types.entry(name.to_owned()).or_default().insert(ty);
            }
        };
        if is_condition {
            add(expr, Type::Bool);
        }
        expr.visit(&mut |expr| match (&expr.form, expr.parts.as_slice()) {
            (Form::Op(Op::If), [test, ..]) => add(test, Type::Bool),
            (Form::Member, [_, set]) => add(set, Type::set(Type::Int)),
            (Form::Apply, [callee, first, ..]) => {
                self.operators.extend(
                    callee
                        .as_name()
                        .filter(|name| crate::sofl::is_built_in(name))
                        .map(str::to_owned),
                );
                match callee.as_name() {
                    Some("len" | "hd" | "tl" | "elems" | "inds" | "conc") => {
                        add(first, Type::seq(Type::Int))
                    }
                    Some("card" | "union" | "inter" | "diff" | "get") => {
                        add(first, Type::set(Type::Int))
                    }
                    Some("dom" | "rng" | "override") => add(first, Type::map(Type::Int, Type::Int)),
                    _ => {}
                }
            }
            (Form::Op(op), parts) if op.operand_type() == Some(Type::Bool) => {
                parts.iter().for_each(|part| add(part, Type::Bool))
            }
            (Form::Op(_) | Form::Chain(..), parts)
                if matches!(expr.form, Form::Chain(..))
                    || matches!(expr.form, Form::Op(op) if op.negated().is_some()) =>
            {
                for literal in parts {
                    if let Form::Literal(value) = &literal.form {
                        parts.iter().for_each(|part| add(part, Type::of(value)));
                    }
                }
            }
            _ => {}
        });
    }

    fn type_of(&self, name: &str) -> Type {
        let types = self.types.get(name).into_iter().flatten().cloned();
        let ty = types.reduce(|a, b| a.join(&b).unwrap_or(a)).unwrap_or(Type::Int);
        ty.join(&Type::of(&Value::Enum(ANY_OTHER.into()))).unwrap_or(ty)
    }
}
