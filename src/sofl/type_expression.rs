//! The grammar of types and of typed names.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::syntax::{Declared, Ident, TypeExpr, TypeForm};

impl Parser<'_> {
    pub fn type_expression(&mut self) -> Parsed<TypeExpr> {
        let start = self.span().start;
        let mut members = vec![self.product()?];
        // In a header, `|` before `name:` or `name,` starts the next port.
        while self.kind() == Kind::Bar && !self.starts_port() {
            self.take();
            members.push(self.product()?);
        }
        Ok(self.combined(members, TypeForm::Union, start))
    }

    fn starts_port(&self) -> bool {
        matches!(self.ahead(2).kind, Kind::Colon | Kind::Comma)
            && !super::words::is_type_word(self.text_ahead(1))
    }

    fn product(&mut self) -> Parsed<TypeExpr> {
        let start = self.span().start;
        let mut factors = vec![self.simple_type()?];
        while self.eat(Kind::Star) {
            factors.push(self.simple_type()?);
        }
        Ok(self.combined(factors, TypeForm::Product, start))
    }

    fn combined(
        &self,
        parts: Vec<TypeExpr>,
        form: fn(Vec<TypeExpr>) -> TypeForm,
        start: usize,
    ) -> TypeExpr {
        match <[TypeExpr; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => TypeExpr { form: form(parts), span: self.since(start) },
        }
    }

    pub fn simple_type(&mut self) -> Parsed<TypeExpr> {
        self.nested(|this| {
            let start = this.span().start;
            let form = if this.eat(Kind::Open) {
                let inner = this.type_expression()?;
                this.expect(Kind::Close, "`)`")?;
                inner.form
            } else if this.eat(Kind::OpenCurly) {
                let bare = this.kind() == Kind::Word;
                let values = this.list(Self::enumeration_value)?;
                this.expect(Kind::CloseCurly, "`,` or `}`")?;
                TypeForm::Enum(values, bare)
            } else if this.eat_constructor(&["set"]) {
                TypeForm::Set(Box::new(this.simple_type()?))
            } else if this.eat_constructor(&["seq", "sequence"]) {
                TypeForm::Seq(Box::new(this.simple_type()?))
            } else if this.eat_constructor(&["composed"]) {
                TypeForm::Record(None, this.fields()?)
            } else if this.at_word(&["struct"]) && this.ahead(1).kind == Kind::Open {
                this.at += 2;
                let fields = this.list(Self::declared)?;
                this.expect(Kind::Close, "`)`")?;
                TypeForm::Record(None, fields.into_iter().flatten().collect())
            } else if this.eat_word(&["map"]) {
                let key = this.type_expression()?;
                this.expect_word("to")?;
                TypeForm::Map(Box::new(key), Box::new(this.simple_type()?))
            } else {
                TypeForm::Named(this.qualified_name("a type")?.text)
            };
            Ok(TypeExpr { form, span: this.since(start) })
        })
    }

    fn eat_constructor(&mut self, words: &[&str]) -> bool {
        self.word_ahead(1, &["of"]) && self.eat_word(words) && self.eat_word(&["of"])
    }

    /// `Name` or `Module.Name`.
    pub fn qualified_name(&mut self, wanted: &str) -> Parsed<Ident> {
        let mut name = self.name(wanted)?;
        if self.kind() == Kind::Dot && !self.ahead(1).starts_line {
            self.take();
            name.text = format!("{}.{}", name.text, self.name(wanted)?.text);
            name.span = self.since(name.span.start);
        }
        Ok(name)
    }

    fn enumeration_value(&mut self) -> Parsed<Ident> {
        if self.kind() != Kind::Enum {
            return self.name("an enumeration value such as `<open>`");
        }
        let span = self.span();
        Ok(Ident { text: self.take().trim_matches(['<', '>']).trim().to_owned(), span })
    }

    fn fields(&mut self) -> Parsed<Vec<Declared>> {
        let mut fields = Vec::new();
        while !(self.ahead(1).kind != Kind::Colon && self.eat_word(&["end"])) {
            // People write `field = T` as well.
            if self.ahead(1).kind == Kind::Eq {
                let name = self.name("a field")?;
                self.take();
                fields.push(Declared { name, ty: self.type_expression()? });
            } else {
                fields.extend(self.declared()?);
            }
            let _ = self.eat(Kind::Comma) || self.eat(Kind::Semicolon);
        }
        Ok(fields)
    }

    /// `a, b: int`
    pub fn declared(&mut self) -> Parsed<Vec<Declared>> {
        let names = self.list(|this| {
            this.eat(Kind::Hash);
            this.name("a name")
        })?;
        self.expect(Kind::Colon, "`:` and a type")?;
        let ty = self.type_expression()?;
        if names.len() > 1 && ty.span.len() > 10 * crate::base::limits::SHARED_TEXT {
            return Err(super::parser::too_long_to_share(&ty.span));
        }
        Ok(names.into_iter().map(|name| Declared { name, ty: ty.clone() }).collect())
    }
}
