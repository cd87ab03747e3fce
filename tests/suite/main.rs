//! Every test but the file-driven cases, in one binary so that it is linked once.
#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod behaviour;
mod boxes;
mod browser;
mod capsules;
mod code;
mod command_line;
mod data;
mod docs;
mod exhaustive;
mod import;
mod import_machines;
mod import_scenarios;
mod layers;
mod ledger;
mod logs;
mod machine_names;
mod machine_reports;
mod machine_runs;
mod machine_scale;
mod machine_verdicts;
mod projects;
mod random_diagrams;
mod random_flows;
mod random_machines;
mod random_rules;
mod random_use_cases;
mod reduction;
mod reference;
mod reports;
mod saved_files;
mod shortcuts;
mod simulator;
mod snapshots;
mod solver;
mod temporal;
mod terms;
mod test_cases;
mod uml;
mod unread;
mod use_case_commands;
mod use_case_reports;
mod use_case_scale;
mod use_case_text;
mod use_case_verdicts;
