//! Files of tools whose diagrams cannot be read, and what their users can do.

use memchr::memmem;

use crate::base::Diagnostic;

const REDRAW: &str = "draw it in a UML 2 tool, such as Enterprise Architect, Papyrus or StarUML";

/// The endings of such files, the texts near the start of one, what it is, and the advice.
const KNOWN: [(&[&str], &[&str], &str, &str); 9] = [
    (
        &[],
        &["version https://git-lfs"],
        "only Git LFS's pointer to the model",
        "run `git lfs pull`",
    ),
    (
        &[".drawio", ".dio", ".drawio.png"],
        &["<mxfile", "<mxGraphModel", "&lt;mxfile"],
        "a draw.io drawing, which has shapes but no model",
        REDRAW,
    ),
    (
        &[".asta", ".jude"],
        &["Jomt XMI writer", "xmlns:JUDE"],
        "a project or export of Astah, which writes only UML 1",
        REDRAW,
    ),
    (
        &[".zargo", ".argo"],
        &[">ArgoUML"],
        "a project or export of ArgoUML, which writes only UML 1",
        REDRAW,
    ),
    (&[], &["umbrello uml modeller"], "an Umbrello file, which keeps steps only as shapes", REDRAW),
    (&[".gaphor"], &["<gaphor "], "a Gaphor project, whose format is not read", REDRAW),
    (
        &[".vpp"],
        &["Xml_structure="],
        "a Visual Paradigm project, whose own formats are not read",
        "export it from Visual Paradigm as XMI 2.1",
    ),
    (
        &[".feap"],
        &["Standard ACE DB"],
        "a project whose database is neither SQLite nor Jet",
        EXPORT_PROJECT,
    ),
    (
        &[],
        &["org.omg.xmi.namespace.UML", "omg.org/spec/UML/1."],
        "XMI for UML 1, whose activities are not read",
        "export it as XMI 2.1 or later",
    ),
];

const EXPORT_PROJECT: &str = "open it in Enterprise Architect, and export the package as XMI 2.1 with its diagrams, or transfer the project to a `.qea` file";

/// What a file that could not be read is, if that is known.
pub fn recognised(file: &str, bytes: &[u8]) -> Option<Diagnostic> {
    let (name, head) = (file.to_lowercase(), bytes.get(..2_000).unwrap_or(bytes));
    // A header page, and the flag that Firebird sets in its version of the page layout.
    let is_firebird = bytes.starts_with(&[1, 0]) && bytes.get(19) == Some(&0x80);
    let is_misnamed = [".eap", ".eapx"].iter().any(|ending| name.ends_with(ending))
        && !super::ea::eap::is_jet(bytes);
    let name = if is_firebird || is_misnamed { ".feap" } else { &name };
    // Its own exports may name UML 1 too.
    if memmem::find(head, b"Enterprise Architect").is_some() {
        return None;
    }
    let (.., what, help) = KNOWN.iter().find(|(endings, marks, ..)| {
        endings.iter().any(|ending| name.ends_with(ending))
            || marks.iter().any(|mark| memmem::find(head, mark.as_bytes()).is_some())
    })?;
    Some(Diagnostic::new(format!("this is {what}")).help(*help))
}
