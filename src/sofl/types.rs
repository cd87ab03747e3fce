//! Written types to types.

use std::sync::Arc;

use super::declarations::Declarations;
use super::declarations::repeated;
use super::problem::{Problem, Span};
use super::syntax::{TypeExpr, TypeForm};
use super::words::BASIC;
use crate::base::deep;
use crate::base::limits::{TYPE_DEPTH, TYPE_PARTS};
use crate::logic::{Name, Shape, Type};

fn basic(name: &str) -> Option<Type> {
    Some(match name.to_lowercase().as_str() {
        "nat0" => Type::Nat0,
        "nat" => Type::Nat,
        "int" | "integer" => Type::Int,
        "real" | "double" => Type::Real,
        "bool" | "boolean" => Type::Bool,
        "char" => Type::Char,
        "string" => Type::seq(Type::Char),
        "sign" | "signal" => Type::Enum(["!".into()].into()),
        _ => return None,
    })
}

pub fn too_large(span: &Span) -> Problem {
    Problem::error(
        span,
        format!("the type has more than {TYPE_DEPTH} levels or {TYPE_PARTS} parts"),
    )
    .help("use flatter data")
}

impl TypeExpr {
    /// This type and all those written inside it.
    pub(super) fn all(&self) -> Vec<&TypeExpr> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(ty) = pending.pop() {
            found.push(ty);
            match &ty.form {
                TypeForm::Named(_) | TypeForm::Enum(..) => {}
                TypeForm::Set(inner) | TypeForm::Seq(inner) => pending.push(inner),
                TypeForm::Map(key, value) => pending.extend([&**key, value]),
                TypeForm::Record(_, fields) => pending.extend(fields.iter().map(|field| &field.ty)),
                TypeForm::Product(parts) | TypeForm::Union(parts) => pending.extend(parts),
            }
        }
        found
    }

    pub(super) fn names(&self) -> Vec<&str> {
        let name = |ty| match ty {
            &TypeExpr { form: TypeForm::Named(ref name), .. } => Some(name.as_str()),
            TypeExpr { form: TypeForm::Record(base, _), .. } => {
                base.as_ref().map(|base| base.text.as_str())
            }
            _ => None,
        };
        self.all().into_iter().filter_map(name).collect()
    }
}

impl Declarations {
    pub(super) fn named(&self, name: &str) -> Option<Result<Type, Problem>> {
        self.types.get(name).cloned().or_else(|| basic(name).map(Ok))
    }

    pub(super) fn type_called(&self, name: &str, span: &Span) -> Result<Type, Problem> {
        self.named(name).unwrap_or_else(|| {
            let problem = Problem::error(span, format!("`{name}` is not a type"));
            Err(match name.to_lowercase().as_str() {
                "universal" => Problem::unsupported(span, "the type `universal`")
                    .help("give the one type that is meant"),
                "given" => problem.help("declare a name for it, as in `type Token = given`"),
                "set" | "seq" | "sequence" => problem.help(format!("write `{name} of T`")),
                _ => problem.suggest(
                    name,
                    BASIC.into_iter().chain(self.types.keys().map(String::as_str)),
                    "declare it in the module's `type` section",
                ),
            })
        })
    }

    pub fn resolve(&self, ty: &TypeExpr) -> Result<Type, Problem> {
        self.resolve_as("", ty)
    }

    /// `ty` as the definition of the type `name`.
    pub(super) fn resolve_as(&self, name: &str, ty: &TypeExpr) -> Result<Type, Problem> {
        let each = |parts: &mut dyn Iterator<Item = &TypeExpr>| {
            parts.map(|part| deep(|| self.resolve(part))).collect::<Result<Vec<_>, _>>()
        };
        let mut problems = Vec::new();
        let resolved = match &ty.form {
            TypeForm::Named(word) if word.eq_ignore_ascii_case("given") && !name.is_empty() => {
                Type::Given(name.into())
            }
            TypeForm::Named(name) => self.type_called(name, &ty.span)?,
            TypeForm::Enum(values, _) => {
                repeated(values, &mut problems);
                Type::Enum(values.iter().map(|value| value.text.as_str().into()).collect())
            }
            TypeForm::Set(member) => Type::set(deep(|| self.resolve(member))?),
            TypeForm::Seq(member) => Type::seq(deep(|| self.resolve(member))?),
            TypeForm::Map(key, value) => {
                Type::map(deep(|| self.resolve(key))?, deep(|| self.resolve(value))?)
            }
            TypeForm::Product(parts) => Type::Record(
                Arc::new(Shape { name: name.into(), fields: Vec::new() }),
                each(&mut parts.iter())?.into(),
            ),
            TypeForm::Record(base, own) => {
                let (mut fields, mut types): (Vec<Name>, Vec<Type>) = match base
                    .as_ref()
                    .map(|base| Ok((self.type_called(&base.text, &base.span)?, base)))
                    .transpose()?
                {
                    None => Default::default(),
                    Some((Type::Record(shape, types), _)) if !shape.fields.is_empty() => {
                        (shape.fields.clone(), types.to_vec())
                    }
                    Some((_, base)) => {
                        return Err(Problem::unsupported(
                            &base.span,
                            "a base type that is no record, or that has an invariant",
                        )
                        .help("repeat its fields here"));
                    }
                };
                repeated(own.iter().map(|field| &field.name), &mut problems);
                fields.extend(own.iter().map(|field| field.name.text.as_str().into()));
                types.extend(each(&mut own.iter().map(|field| &field.ty))?);
                Type::Record(Arc::new(Shape { name: name.into(), fields }), types.into())
            }
            TypeForm::Union(parts) => match each(&mut parts.iter())? {
                members if members.iter().all(|member| matches!(member, Type::Enum(_))) => {
                    Type::widest(members)
                }
                _ => {
                    return Err(Problem::unsupported(&ty.span, "union types")
                        .help("use a record with an enumeration that says which field counts"));
                }
            },
        };
        problems.extend(
            (resolved.size(TYPE_PARTS) > TYPE_PARTS || resolved.depth() > TYPE_DEPTH)
                .then(|| too_large(&ty.span)),
        );
        problems.pop().map_or(Ok(resolved), Err)
    }
}
