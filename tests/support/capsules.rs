//! Papyrus-RT files from a few lines of text.
//!
//! | Line | Makes |
//! |---|---|
//! | `protocol P: in ping(Integer n); out pong; inOut echo` | a protocol |
//! | `capsule A`, `capsule A: Base`, `class R`, `enum E: X Y`, `top A` | what the next lines belong to |
//! | `port p: P~ [2] relay`, `port t: Timing` | a port; also `provides` and `uses` |
//! | `part a: A [0..2]`, `connect a.p p` | a part and a connector |
//! | `var Integer n [3] = 0`, `op Integer f(Integer x) / code`, `preface code` | members |
//! | `start -> Idle / code`, `Idle -> ?Which on p.ping if guard / code` | transitions. `?` makes a choice, and `A.B` lies in `A` |
//! | `entry Idle / code`, `note Idle / text` | a state's entry behaviour and its notes |
//!
//! A line that starts with a space goes on with the one before.

use std::collections::BTreeMap;

use html_escape::encode_double_quoted_attribute as escaped;

const LIBRARY: &str = "pathmap://UMLRTRTSLIB/UMLRT-RTS.uml#";

#[derive(Default)]
struct Class {
    name: String,
    inside: String,
    /// What each vertex holds, by its path.
    vertices: BTreeMap<String, String>,
    transitions: String,
}

#[derive(Default)]
struct File {
    classes: Vec<Class>,
    others: String,
    stereotypes: String,
    /// The type of each port and part, by its id.
    types: BTreeMap<String, String>,
    declared: Vec<String>,
}

fn split<'t>(text: &'t str, sign: &str) -> (&'t str, &'t str) {
    let (before, after) = text.split_once(sign).unwrap_or((text, ""));
    (before.trim(), after.trim())
}

fn body(tag: &str, kind: &str, code: &str) -> String {
    let code = escaped(code);
    format!(
        r#"<{tag} xmi:type="uml:Opaque{kind}"><language>C++</language><body>{code}</body></{tag}>"#
    )
}

/// From `[2]` or `[0..2]` in `text`.
fn bounds(text: &str) -> String {
    let inside = split(split(text, "[").1, "]").0;
    let (lower, upper) = inside.split_once("..").unwrap_or((inside, inside));
    let bound = |tag, value| format!(r#"<{tag} xmi:type="uml:LiteralString" value="{value}"/>"#);
    if inside.is_empty() {
        String::new()
    } else {
        bound("lowerValue", lower) + &bound("upperValue", upper)
    }
}

impl File {
    fn ty(&self, name: &str) -> String {
        let href = match name {
            _ if self.declared.iter().any(|own| own == name) => format!("#{name}"),
            "Timing" => format!("{LIBRARY}_MxQZgGXsEeS_4daqvwyFrg"),
            "Log" => format!("{LIBRARY}_6kIb0IeXEeSVyrlWP4nYew"),
            "Frame" => format!("{LIBRARY}_TWVjwGtVEeSCmtGQ-V4nzg"),
            "UMLRTTimerId" => format!("{LIBRARY}_6qkTMGXmEeS_4daqvwyFrg"),
            _ => format!("pathmap://UML_LIBRARIES/UMLPrimitiveTypes.library.uml#{name}"),
        };
        format!(r#"<type href="{href}"/>"#)
    }

    fn stereotype(&mut self, name: &str, base: &str, values: &str) {
        self.stereotypes += &format!("<rt:{name} base_Element=\"{base}\" {values}/>\n");
    }

    /// From `name(Type a, Type b)`.
    fn parameters(&self, signature: &str) -> String {
        let listed = split(signature, "(").1.trim_end_matches(')').split(',');
        let one = |(ty, name)| {
            format!(r#"<ownedParameter name="{name}">{}</ownedParameter>"#, self.ty(ty))
        };
        listed.filter_map(|own| own.trim().split_once(' ')).map(one).collect()
    }

    fn protocol(&mut self, text: &str) {
        let (name, messages) = split(text, ":");
        let mut xml = format!(
            r#"<packagedElement xmi:type="uml:Collaboration" xmi:id="{name}" name="{name}"/>"#
        );
        for (way, signature) in messages.split(';').map(|own| split(own.trim(), " ")) {
            let (message, parameters) = (split(signature, "(").0, self.parameters(signature));
            let id = format!("{name}.{message}");
            xml += &format!(
                r#"<packagedElement xmi:type="uml:Interface" xmi:id="{id}.set"><ownedOperation xmi:id="{id}" name="{message}">{parameters}</ownedOperation></packagedElement>
                <packagedElement xmi:type="uml:Usage" client="{name}" supplier="{id}.set"/>
                <packagedElement xmi:type="uml:CallEvent" xmi:id="{id}.event" operation="{id}"/>"#
            );
            self.stereotype("RTMessageSet", &format!("{id}.set"), &format!("rtMsgKind=\"{way}\""));
        }
        self.others += &format!(
            r#"<packagedElement xmi:type="uml:Package" name="{name}">{xml}<packagedElement xmi:type="uml:AnyReceiveEvent" xmi:id="{name}.*.event" name="*"/></packagedElement>"#
        );
    }

    fn member(&mut self, owner: &str, word: &str, text: &str) -> String {
        let (name, rest) = split(text, ":");
        let (id, ty) = (format!("{owner}.{name}"), split(rest, " ").0.trim_end_matches('~'));
        let has = |word| rest.split(' ').any(|own| own == word);
        let (head, code) = split(text, " / ");
        match word {
            "port" | "part" => {
                self.types.insert(id.clone(), ty.to_owned());
                let mut kind = String::new();
                if word == "port" {
                    let (is_wired, provides) = (!has("uses") && !has("provides"), has("provides"));
                    self.stereotype(
                        "RTPort",
                        &id,
                        &format!(r#"isWired="{is_wired}" isPublish="{provides}""#),
                    );
                    kind = format!(
                        r#"xmi:type="uml:Port" isBehavior="{}" isConjugated="{}""#,
                        !has("relay"),
                        rest.contains('~')
                    );
                }
                format!(
                    r#"<ownedAttribute {kind} xmi:id="{id}" name="{name}">{}{}</ownedAttribute>"#,
                    self.ty(ty),
                    bounds(rest)
                )
            }
            "connect" => {
                let end = |end: &str| match end.split_once('.') {
                    Some((part, port)) => {
                        let capsule = &self.types[&format!("{owner}.{part}")];
                        format!(r#"<end partWithPort="{owner}.{part}" role="{capsule}.{port}"/>"#)
                    }
                    None => format!(r#"<end role="{owner}.{end}"/>"#),
                };
                format!(
                    r#"<ownedConnector name="{text}">{}</ownedConnector>"#,
                    text.split(' ').map(end).collect::<String>()
                )
            }
            "var" => {
                let ((ty, name), default) = (split(split(text, "=").0, " "), split(text, "=").1);
                let default = if default.is_empty() {
                    String::new()
                } else {
                    body("defaultValue", "Expression", default)
                };
                format!(
                    r#"<ownedAttribute name="{}">{}{}{default}</ownedAttribute>"#,
                    split(name, "[").0,
                    self.ty(ty),
                    bounds(name)
                )
            }
            "op" => {
                let (result, signature) = split(head, " ");
                let (name, code) = (split(signature, "(").0, escaped(code));
                format!(
                    r#"<ownedOperation xmi:id="{owner}.{name}" name="{name}">{}<ownedParameter direction="return">{}</ownedParameter></ownedOperation>
                    <ownedBehavior xmi:type="uml:OpaqueBehavior" xmi:id="{owner}.{name}.body" specification="{owner}.{name}"><body>{code}</body></ownedBehavior>"#,
                    self.parameters(signature),
                    self.ty(result)
                )
            }
            _ => {
                self.stereotype(
                    "CapsuleProperties",
                    owner,
                    &format!("headerPreface=\"{}\"", escaped(text)),
                );
                String::new()
            }
        }
    }

    fn transition(&self, class: &mut Class, line: &str) {
        let (head, code) = split(line, " / ");
        let (head, guard) = split(head, " if ");
        let (ends, triggers) = split(head, " on ");
        let ((from, to), owner) = (split(ends, "->"), &class.name);
        let (id, mut inside) = (format!("{owner}.t{}", class.transitions.len()), String::new());
        for (port, message) in triggers.split_whitespace().map(|own| split(own, ".")) {
            let event =
                format!(r#"event="{}.{message}.event""#, self.types[&format!("{owner}.{port}")]);
            inside += &format!(
                r#"<trigger port="{owner}.{port}" {}/>"#,
                if message.is_empty() { "" } else { &event }
            );
        }
        let guarded = if guard.is_empty() { String::new() } else { format!("guard=\"{id}.if\"") };
        if !guard.is_empty() {
            inside += &format!(
                r#"<ownedRule xmi:id="{id}.if">{}</ownedRule>"#,
                body("specification", "Expression", guard)
            );
        }
        if !code.is_empty() {
            inside += &body("effect", "Behavior", code);
        }
        class.transitions += &format!(
            "<transition xmi:id=\"{id}\" {guarded} source=\"{owner}:{from}\" target=\"{owner}:{to}\">{inside}</transition>\n"
        );
        for end in [from, to] {
            class.vertices.entry(end.to_owned()).or_default();
        }
    }
}

impl Class {
    /// The vertices whose paths start with `around`.
    fn region(&self, around: &str) -> String {
        let own = self.vertices.iter().filter_map(|(path, inside)| {
            let name = path.strip_prefix(around).filter(|name| !name.contains('.'))?;
            let kind = match name {
                "start" => r#""uml:Pseudostate""#,
                _ if name.starts_with('?') => r#""uml:Pseudostate" kind="choice""#,
                _ => r#""uml:State""#,
            };
            let inner = self.region(&format!("{path}."));
            let inner = if inner.is_empty() { inner } else { format!("<region>{inner}</region>") };
            let (owner, name) = (&self.name, name.trim_start_matches('?'));
            Some(format!("<subvertex xmi:type={kind} xmi:id=\"{owner}:{path}\" name=\"{name}\">{inside}{inner}</subvertex>\n"))
        });
        own.collect()
    }

    fn xml(&self) -> String {
        let Self { name, inside, transitions, .. } = self;
        let machine = format!(
            r#"<ownedBehavior xmi:type="uml:StateMachine" xmi:id="{name}.machine" name="{name}Machine"><region>{}{transitions}</region></ownedBehavior>"#,
            self.region("")
        );
        let machine = if transitions.is_empty() { "" } else { &machine };
        format!(
            "<packagedElement xmi:type=\"uml:Class\" xmi:id=\"{name}\" name=\"{name}\">{inside}{machine}</packagedElement>\n"
        )
    }
}

pub fn is_sketch(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("capsule "))
}

pub fn export(text: &str) -> String {
    let (mut file, text) = (File::default(), text.replace("\n ", "\u{1}"));
    let lines =
        || text.lines().filter(|line| !line.is_empty()).map(|line| line.replace('\u{1}', "\n "));
    for line in lines() {
        if let ("protocol" | "capsule" | "class" | "enum", rest) = split(&line, " ") {
            file.declared.push(split(rest, ":").0.to_owned());
        }
    }
    for line in lines() {
        let (word, rest) = split(&line, " ");
        let (name, detail) = split(rest, ":");
        match word {
            "protocol" => file.protocol(rest),
            "top" => {
                file.others += &format!(
                    r#"<eAnnotations source="UMLRT_Default_top"><details key="top_name" value="{rest}"/></eAnnotations>"#
                )
            }
            "enum" => {
                let literals: String = detail
                    .split(' ')
                    .map(|own| format!(r#"<ownedLiteral name="{own}"/>"#))
                    .collect();
                file.others += &format!(
                    r#"<packagedElement xmi:type="uml:Enumeration" xmi:id="{name}" name="{name}">{literals}</packagedElement>"#
                )
            }
            "capsule" | "class" => {
                if word == "capsule" {
                    file.stereotype("Capsule", name, "");
                }
                let inside = if detail.is_empty() {
                    String::new()
                } else {
                    format!(r#"<generalization general="{detail}"/>"#)
                };
                file.classes.push(Class { name: name.to_owned(), inside, ..Class::default() });
            }
            _ => {
                let mut class = file.classes.pop().expect("a capsule comes first");
                let (state, code) = split(rest, " / ");
                let mut add =
                    |xml: String| *class.vertices.entry(state.to_owned()).or_default() += &xml;
                match word {
                    "entry" => add(body("entry", "Behavior", code)),
                    "note" => {
                        add(format!("<ownedComment><body>{}</body></ownedComment>", escaped(code)))
                    }
                    "port" | "part" | "connect" | "var" | "op" | "preface" => {
                        class.inside += &(file.member(&class.name, word, rest) + "\n")
                    }
                    _ => file.transition(&mut class, &line),
                }
                file.classes.push(class);
            }
        }
    }
    let classes: String = file.classes.iter().map(Class::xml).collect();
    format!(
        r#"<xmi:XMI xmi:version="20131001" xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML" xmlns:rt="http://www.eclipse.org/papyrus/umlrt">
<uml:Model name="Model">{}{classes}</uml:Model>{}</xmi:XMI>"#,
        file.others, file.stereotypes
    )
}
