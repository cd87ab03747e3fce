//! What Enterprise Architect keeps that changes no behaviour, in each of its dialects.

use std::sync::LazyLock;

use crate::import::ledger::Left::{self, Cosmetic, Data, Default, Tokens};
use crate::import::ledger::{FALSE, Rule, Rules};

pub static XMI1: LazyLock<Rules> = LazyLock::new(|| Rules::new(&[EXPORTED, ONLY_XMI1]));
pub static XMI2: LazyLock<Rules> = LazyLock::new(|| Rules::new(&[EXPORTED, ONLY_XMI2]));
pub static TABLES: LazyLock<Rules> = LazyLock::new(|| Rules::new(&[COLUMNS]));
pub static SCENARIOS: LazyLock<Rules> = LazyLock::new(|| Rules::new(&[STEPS]));

const PROJECT: Left = Cosmetic("is for managing the project");
const LOOKS: Left = Cosmetic("says how it is drawn");
const PLACE: Left = Cosmetic("says where the tool files it");
const ACCESS: Left = Cosmetic("says who may see or refine it");
const REPEAT: Left = Cosmetic("repeats what is read elsewhere");
const CODE: Left = Cosmetic("is for generating code from classes");
const ENDS: Left = Cosmetic("describes an association's end, and is written on every connector");
const PAPERS: Left = Cosmetic("is a tagged value, a requirement or other documentation");
const SIGNATURE: Left = Cosmetic("describes an operation's signature");
const STORAGE: Left = Cosmetic("says how generated code keeps an attribute");
const FORWARD: Left = Default(&["Source -> Destination", "Unspecified"]);
const TRIGGER: Left = Tokens("has a trigger");
const STATE: Left = Data("has a run state");
const ONE: Left = Default(&["1", "1..1"]);

const EXPORTED: &[Rule] = &[
    ("", "author version phase status complexity difficulty priority keywords", PROJECT),
    ("", "package package2 package_name namespace tpos ea_localid ea_guid ea_eleType", PLACE),
    ("", "scope visibility isAbstract isSpecification isRoot isLeaf isActive", ACCESS),
    ("", "linemode linecolor linewidth seqno headStyle lineStyle privatedata5", LOOKS),
    ("", "classname ea_classified  conditional", REPEAT),
    ("", "gentype genfile product_name virtualInheritance", CODE),
    ("", "tagged eventflags modeldocument", PAPERS),
    ("", "direction", FORWARD),
    ("", "privatedata1", TRIGGER),
    ("", "runstate", STATE),
    ("", "multiplicity cardinality", ONE),
    ("", "concurrency", Default(&["sequential"])),
    (
        "operation",
        "type const static synchronised position pure isQuery returnarray ownerScope",
        SIGNATURE,
    ),
    ("constraint", "weight", PROJECT),
    ("operation", "isAsynchronous", FALSE),
    (
        "attribute",
        "containment ordered duplicates position static const changeable changeability ownerScope targetScope length precision scale",
        STORAGE,
    ),
    ("attribute", "derived collection", FALSE),
];

const ONLY_XMI1: &[Rule] = &[
    ("", "date_created date_modified", PROJECT),
    ("", "style", LOOKS),
    ("", "kind base lb lt mb mt rb rt", REPEAT),
    ("", "ea_sourceName ea_sourceType ea_sourceID ea_targetName ea_targetType ea_targetID", REPEAT),
    (
        "",
        "src_visibility src_aggregation src_isOrdered src_targetScope src_changeable src_isNavigable \
         src_containment src_style dst_visibility dst_aggregation dst_isOrdered dst_targetScope \
         dst_changeable dst_isNavigable dst_containment dst_style",
        ENDS,
    ),
    ("", "Namespace.ownedElement", Cosmetic("holds elements that are read on their own")),
    ("", "Transition.trigger", TRIGGER),
    ("attribute", "StructuralFeature.type", REPEAT),
    ("attribute", "description styleex stereotype ModelElement.stereotype", PAPERS),
];

const ONLY_XMI2: &[Rule] = &[
    ("part", "project times", PROJECT),
    ("part", "appearance", LOOKS),
    ("part", "links labels incoming outgoing", REPEAT),
    ("part", "tags requirements files tests problems resources efforts risks metrics", PAPERS),
    ("part", "EAModel.scenario", Cosmetic("holds scenarios, which are read on their own")),
    ("style", "appearance", LOOKS),
    ("model", "name type", REPEAT),
    ("role", "targetScope", ENDS),
    ("type", "aggregation containment", ENDS),
    ("modifiers", "isOrdered changeable isNavigable", ENDS),
    ("style", "value", ENDS),
];

const STEPS: &[Rule] = &[
    ("path", "context", Cosmetic("lists the elements whose names the tool underlines")),
    ("step", "useslist", REPEAT),
    ("step", "trigger", Cosmetic("says whether an actor or the system acts")),
];

const COLUMNS: &[Rule] = &[
    ("", "Author Version Phase Status Complexity Effort CreatedDate ModifiedDate", PROJECT),
    ("", "Package_ID Diagram_ID DiagramID TPos PackageFlags", PLACE),
    ("", "Scope Visibility Abstract IsRoot IsLeaf IsSpec IsActive LinkAccess", ACCESS),
    ("", "Backcolor BorderStyle BorderWidth Fontcolor Bordercolor", LOOKS),
    ("", "GenType GenFile GenOption GenLinks Header1 Header2 Persistence VirtualInheritance", CODE),
    ("", "Tagged EventFlags", PAPERS),
    ("", "Concurrency", Default(&["sequential"])),
    ("t_object", "PDATA1 PDATA2 PDATA3 PDATA4", FALSE),
    ("t_object", "PDATA5", Cosmetic("holds keywords")),
    ("t_object", "RunState", STATE),
    ("t_object", "Cardinality", ONE),
    (
        "t_connector",
        "Start_Edge End_Edge PtStartX PtStartY PtEndX PtEndY SeqNo HeadStyle LineStyle RouteStyle IsBold \
         LineColor PDATA5 StyleEx Target2",
        LOOKS,
    ),
    (
        "t_connector",
        "Top_Start_Label Top_Mid_Label Top_End_Label Btm_Start_Label Btm_Mid_Label Btm_End_Label",
        REPEAT,
    ),
    (
        "t_connector",
        "SourceAccess SourceContainment SourceIsAggregate SourceIsOrdered SourceIsNavigable SourceChangeable \
         SourceTS SourceStyle DestAccess DestContainment DestIsAggregate DestIsOrdered DestIsNavigable \
         DestChangeable DestTS DestStyle",
        ENDS,
    ),
    (
        "t_attribute",
        "Containment IsStatic IsOrdered AllowDuplicates Const Length Precision Scale",
        STORAGE,
    ),
    ("t_attribute", "ID ea_guid", PLACE),
    ("t_attribute", "Classifier", REPEAT),
    ("t_attribute", "Notes Stereotype Style StyleEx", PAPERS),
    ("t_attribute", "Derived IsCollection", FALSE),
    ("t_connector", "IsSignal IsStimulus", FALSE),
    ("t_connector", "Direction", FORWARD),
    ("t_connector", "PDATA1", TRIGGER),
    ("t_connector", "SourceCard DestCard", ONE),
    (
        "t_operation",
        "ReturnArray Stereotype IsStatic Synchronized Const Style StyleEx Pure Classifier IsQuery",
        SIGNATURE,
    ),
];
