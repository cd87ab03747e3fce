//! Requirement elements in each format, and the table with which `gate` ends.

use pathproof::import::read_model;
use pathproof::model::Requirement;

use crate::support::{Dialect, Folder, Sketch};

const ORDER: &str = "activity Order\nstart --> Charge --> fee := 5 --> Ship --> end\nactivity Audit\nstart --> Look --> end";

fn exported(dialect: Dialect) -> String {
    String::from_utf8(Sketch::parse(ORDER).export(dialect)).unwrap()
}

/// The id of the activity or the node called `name`.
fn id_of(text: &str, name: &str) -> String {
    let model = read_model("file", text.as_bytes()).unwrap();
    let activity = model.activities.iter().find(|own| own.name == name);
    let mut nodes = model.activities.iter().flat_map(|own| own.graph.node_weights());
    let whole = activity.map(|own| own.owner.clone().unwrap_or(own.id.clone()));
    whole.unwrap_or_else(|| nodes.find(|own| own.name == name).unwrap().id.clone())
}

/// In XMI 2.1, with a requirement for each id, which the element of that name realises.
fn with_requirements(links: &[(&str, &str)]) -> String {
    let mut text = exported(Dialect::Xmi21);
    for (at, (id, name)) in links.iter().enumerate() {
        let element = format!(
            r#"<element xmi:idref="R{at}" xmi:type="uml:Requirement" name="Wish {at}"><properties sType="Requirement" documentation="It &lt;b&gt;must&lt;/b&gt;."/><tags><tag xmi:id="T{at}" name="id" value="{id}" modelElement="R{at}"/></tags></element></elements>"#
        );
        let connector = format!(
            r#"<connector xmi:idref="L{at}"><source xmi:idref="{}"/><target xmi:idref="R{at}"/><properties ea_type="Realisation"/></connector></connectors>"#,
            id_of(&text, name)
        );
        text = text.replacen("</elements>", &element, 1).replacen("</connectors>", &connector, 1);
    }
    text
}

fn requirement(id: &str, name: &str, text: &str, link: &str) -> Vec<Requirement> {
    let [id, name, text] = [id, name, text].map(str::to_owned);
    vec![Requirement { id, name, text, links: vec![link.to_owned()] }]
}

fn requirements_of(text: &str) -> Vec<Requirement> {
    read_model("file", text.as_bytes()).unwrap().requirements
}

#[test]
fn enterprise_architect_has_them_in_xmi_2() {
    let text = with_requirements(&[("REQ-1", "Ship")]);
    assert_eq!(
        requirements_of(&text),
        requirement("REQ-1", "Wish 0", "It must.", &id_of(&text, "Ship"))
    );
}

#[test]
fn enterprise_architect_has_them_in_xmi_1() {
    let text = exported(Dialect::Xmi11);
    let tags = |tags: &[(&str, &str)]| {
        let tags = tags
            .iter()
            .map(|(tag, value)| format!(r#"<UML:TaggedValue tag="{tag}" value="{value}"/>"#));
        format!(
            "<UML:ModelElement.taggedValue>{}</UML:ModelElement.taggedValue>",
            tags.collect::<String>()
        )
    };
    let ship = id_of(&text, "Ship");
    let more = format!(
        r#"<UML:ClassifierRole name="REQ-2: Be quick" xmi.id="R">{}</UML:ClassifierRole>
        <UML:Dependency xmi.id="L" client="{ship}" supplier="R">{}</UML:Dependency>
        <UML:TaggedValue tag="text" xmi.id="T" value="&lt;memo&gt;#NOTES#Ship in a day." modelElement="R"/></XMI.content>"#,
        tags(&[("ea_stype", "Requirement")]),
        tags(&[("ea_type", "Dependency"), ("stereotype", "satisfy")]),
    );
    let found = requirements_of(&text.replace("</XMI.content>", &more));
    assert_eq!(found, requirement("REQ-2", "REQ-2: Be quick", "Ship in a day.", &ship));
}

#[test]
fn enterprise_architect_has_them_in_its_tables() {
    let text = exported(Dialect::Native);
    let table = |name: &str, columns: &[(&str, &str)]| {
        let columns = columns
            .iter()
            .map(|(name, value)| format!(r#"<Column name="{name}" value="{value}"/>"#));
        format!(r#"<Table name="{name}"><Row>{}</Row></Table>"#, columns.collect::<String>())
    };
    let own = ("Object_ID", "900");
    let more = [
        table(
            "t_object",
            &[
                own,
                ("ea_guid", "{R}"),
                ("Object_Type", "Requirement"),
                ("Name", "Speed"),
                ("Alias", "R7"),
            ],
        ),
        table("t_object", &[("Object_ID", "901"), ("ea_guid", "{B}"), ("Object_Type", "Class")]),
        table(
            "t_objectproperties",
            &[own, ("Property", "text"), ("Value", "&lt;memo&gt;"), ("Notes", "Be quick.")],
        ),
        table(
            "t_connector",
            &[
                ("Connector_Type", "Realisation"),
                ("Start_Object_ID", "901"),
                ("End_Object_ID", "900"),
            ],
        ),
    ];
    let found =
        requirements_of(&text.replace("</Package>", &format!("{}</Package>", more.concat())));
    assert_eq!(found, requirement("R7", "Speed", "Be quick.", "EAID_B"));
}

#[test]
fn sysml_has_them_as_stereotypes() {
    for stereotype in [
        r#"base_NamedElement="r" id="S1" text="Be safe.""#,
        r#"base_Class="r" Id="S1" Text="Be safe.""#,
    ] {
        let text = format!(
            r#"<xmi:XMI xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML" xmlns:sysml="s">
            <uml:Model xmi:id="m">
              <packagedElement xmi:type="uml:Activity" xmi:id="a" name="A"><node xmi:type="uml:OpaqueAction" xmi:id="n" name="Go"/></packagedElement>
              <packagedElement xmi:type="uml:Class" xmi:id="r" name="Safety"/>
              <packagedElement xmi:type="uml:Abstraction" xmi:id="l" client="a" supplier="r"/>
            </uml:Model>
            <sysml:Requirement xmi:id="s" {stereotype}/><sysml:Satisfy xmi:id="t" base_Abstraction="l"/></xmi:XMI>"#
        );
        assert_eq!(requirements_of(&text), requirement("S1", "Safety", "Be safe.", "a"));
    }
}

fn project(post: &str) -> Folder {
    let folder = Folder::new();
    let links = [("R-1", "Order"), ("R-2", "Audit"), ("R-3", "Ship"), ("R-4", "Look")];
    folder
        .write("d.xml", with_requirements(&links))
        .write("s.sofl", format!("process Order() fee: int\npost {post}\nend_process"))
        .write("g.toml", "[actions]\nCharge = \"skip\"\nShip = \"skip\"")
        .write("r.tadl", "R-3: \"Ship\" only after \"Charge\"\nR-10: never \"Look\"")
        .write(
            "pathproof.toml",
            "version = 1\n[[model]]\ndiagram = \"d.xml\"\nspec = \"s.sofl\"\nglossary = \"g.toml\"\nrules = \"r.tadl\"",
        );
    folder
}

fn statuses(folder: &Folder) -> Vec<String> {
    let report = folder.run("gate --format json").json();
    let rows = report["requirements"].as_array().unwrap().iter();
    rows.map(|row| format!("{} {}", row["id"].as_str().unwrap(), row["status"].as_str().unwrap()))
        .collect()
}

#[test]
fn only_a_rule_or_a_specification_proves_a_requirement() {
    let folder = project("/* R-5 */ fee = 5");
    // The rule that `Audit` breaks takes down what is linked to it, and to the step that is to blame.
    let wanted =
        ["R-1 proved", "R-2 violated", "R-3 proved", "R-4 violated", "R-5 proved", "R-10 violated"];
    assert_eq!(statuses(&folder), wanted);
    folder.write("r.tadl", "R-10: possible \"Look\"");
    let unchecked = ["R-2", "R-3", "R-4"].map(|id| format!("{id} nothing checks this"));
    assert_eq!(statuses(&folder)[1..4], unchecked);
    for format in ["table", "markdown", "html"] {
        let out = folder.run(&format!("gate --format {format}")).out;
        assert_eq!(out.matches("nothing checks this").count(), 3, "{out}");
    }
}

#[test]
fn a_fault_breaks_only_the_parts_that_it_does_not_meet() {
    let statuses = statuses(&project("/* R-5 */ fee > 0 and /* R-6 */ fee = 6"));
    assert_eq!(statuses[0], "R-1 violated");
    assert_eq!(statuses[4..6], ["R-5 proved", "R-6 violated"]);
}

#[test]
fn models_share_a_file_of_rules() {
    let folder = Folder::new();
    let model = |sketch| Sketch::parse(sketch).export(Dialect::Xmi21);
    folder.write("a.xml", model("start --> Charge --> Ship --> end"));
    folder.write("b.xml", model("start --> n := 1 --> end"));
    let exit =
        |rules: &str| folder.write("r.tadl", rules).run("check a.xml b.xml --rules r.tadl").exit;
    assert_eq!(exit("\"Ship\" only after \"Charge\"\nalways {n = 1}"), 0);
    assert_eq!(exit("\"Ship\" only after \"Charge\"\nalways {n = 2}"), 1);
    assert_eq!(exit("\"Shop\" only after \"Charge\""), 2);
    assert_eq!(exit("always {m = 1}"), 2);
    folder.write("b.xml", model("start --> Ship --> end"));
    assert_eq!(exit("\"Ship\" only after \"Charge\""), 1);
}

#[test]
fn a_known_breach_of_a_rule_hides_none_at_another_step() {
    let folder = Folder::new();
    let model = |sketch| Sketch::parse(sketch).export(Dialect::Xmi21);
    folder.write("r.tadl", "always {n >= 0}").write(
        "pathproof.toml",
        "version = 1\nbaseline = \"b.json\"\n[[model]]\ndiagram = \"d.xml\"\nrules = \"r.tadl\"",
    );
    folder.write("d.xml", model("start --> n := -1 --> n := 0 --> n := n + 1 --> end"));
    assert_eq!([folder.run("gate --update-baseline").exit, folder.run("gate").exit], [0, 0]);
    folder.write("d.xml", model("start --> n := -1 --> n := 0 --> n := n - 1 --> end"));
    assert_eq!(folder.run("gate").exit, 1);
}
