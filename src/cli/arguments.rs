//! The commands and their options. The doc comments are the help text.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::outcome::Code;

const EXIT_CODES: &str =
    "Exit codes: 0 proved, 1 violated, 2 unusable input, 3 neither proved nor violated.";

/// Proves that a SysML activity diagram meets its SOFL specification, or shows where it does not.
#[derive(Parser)]
#[command(name = "pathproof", version, after_help = EXIT_CODES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The form of the report
    #[arg(long, global = true, value_enum, default_value_t = Format::Table, help_heading = "Output")]
    pub format: Format,
    /// Write the report to this file
    #[arg(long, global = true, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

#[derive(Subcommand)]
pub enum Command {
    /// Prove a diagram against a specification, or show a run that breaks it
    #[command(after_help = EXIT_CODES)]
    Verify(Verify),
    /// Show what was read from a model file, and how each text was understood
    Inspect(Inspect),
    /// List a specification's functional scenarios, with their gaps and overlaps
    Scenarios(Scenarios),
    /// Show the black boxes of a diagram, and test paths through it
    Paths(Paths),
    /// Generate test cases: inputs, the path that they take, and the expected results
    Tests(Tests),
    /// Perform one run, step by step
    Run(Run),
}

/// How a diagram is read.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading the diagram")]
pub struct Reading {
    /// A TOML file that says what the diagram's words mean
    #[arg(long, value_name = "FILE")]
    pub glossary: Option<PathBuf>,
    /// Only this activity, by its name, its diagram's name or its id
    #[arg(long, value_name = "NAME")]
    pub activity: Option<String>,
    /// Only this process
    #[arg(long, value_name = "NAME")]
    pub process: Option<String>,
    /// What a flow without a guard means beside flows that have one
    #[arg(long, value_enum, value_name = "MEANING")]
    pub unguarded: Option<Unguarded>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Unguarded {
    /// Always open, as in UML
    Open,
    /// Open when no other flow is
    Else,
}

#[derive(Args)]
pub struct Verify {
    /// The exported model
    pub diagram: PathBuf,
    /// The SOFL specification
    pub spec: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub gate: Gate,
    /// `exact` makes it an error if a path does not have exactly the inputs of one scenario
    #[arg(long, value_enum, default_value_t = Matching::Meaning, value_name = "RULE")]
    pub matching: Matching,
    #[command(flatten)]
    pub search: Search,
    /// Print the Hoare proof of each listed path
    #[arg(long, help_heading = "Output")]
    pub derivation: bool,
    /// List only these paths, such as P3. The verdict still covers all
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = "Output")]
    pub path: Vec<String>,
    /// List at most this many paths
    #[arg(long, value_name = "N", default_value_t = 100, help_heading = "Output")]
    pub max_paths: usize,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Exit code")]
pub struct Gate {
    /// Exit 0 on these verdicts too
    #[arg(long, value_enum, value_delimiter = ',', value_name = "VERDICTS")]
    pub accept: Vec<Accepted>,
    /// Exit 1 on warnings with these codes; `warnings` means all
    #[arg(long, value_delimiter = ',', value_name = "CODES", value_parser = denied)]
    pub deny: Vec<Denied>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Accepted {
    Partial,
    Bounded,
    Tested,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Denied {
    Warnings,
    Code(Code),
}

fn denied(name: &str) -> Result<Denied, String> {
    let names = Code::ALL.iter().map(|code| code.name()).chain(["warnings"]);
    let unknown = || {
        format!(
            "no finding has this code; did you mean `{}`?",
            crate::base::text::nearest(name, names).unwrap_or_default()
        )
    };
    if name == "warnings" {
        Ok(Denied::Warnings)
    } else {
        Code::named(name).map(Denied::Code).ok_or_else(unknown)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Matching {
    Meaning,
    Exact,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Search")]
pub struct Search {
    /// What decides: Z3, random testing, or Z3 and then testing where it gives up
    #[arg(long, value_enum, default_value_t = Solver::Auto)]
    pub solver: Solver,
    /// Passes to search of a loop that cannot be proved
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub unroll: usize,
    /// Random samples to run where there is no proof
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    pub samples: usize,
    /// The seed of those samples
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Multiplies the solver's budget
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = effort)]
    pub effort: f64,
}

fn effort(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|factor| (1e-6..=1e3).contains(factor))
        .ok_or("give a positive number of at most 1000")
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Solver {
    Z3,
    Random,
    Auto,
}

#[derive(Args)]
pub struct Inspect {
    /// The exported model
    pub diagram: PathBuf,
    /// A specification, to read the texts with its names and types
    pub spec: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Scenarios {
    /// The SOFL specification
    pub spec: PathBuf,
    /// Only this process
    #[arg(long, value_name = "NAME")]
    pub process: Option<String>,
    /// Multiplies the solver's budget
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = effort)]
    pub effort: f64,
}

#[derive(Args)]
#[command(next_help_heading = "Coverage")]
pub struct Plan {
    /// What the test paths must cover, beside the passes of each loop
    #[arg(long, value_enum, default_value_t = Coverage::Path)]
    pub coverage: Coverage,
    /// The most passes of a loop, where the data set no limit
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u16).range(1..=500))]
    pub passes: u16,
    /// Generate at most this many test paths
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub max_paths: usize,
    /// Passes of a loop to search for a feasible path
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub unroll: usize,
    /// Multiplies the solver's budget
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = effort)]
    pub effort: f64,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Coverage {
    /// Every action
    Action,
    /// Every flow
    Edge,
    /// Every flow out of a decision
    Branch,
    /// Every path of the compressed model
    Path,
}

#[derive(Args)]
pub struct Paths {
    /// The exported model
    pub diagram: PathBuf,
    /// A specification, to pick only paths that valid inputs can take
    pub spec: Option<PathBuf>,
    #[command(flatten)]
    pub plan: Plan,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Tests {
    /// The exported model
    pub diagram: PathBuf,
    /// The SOFL specification
    pub spec: PathBuf,
    #[command(flatten)]
    pub plan: Plan,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Run {
    /// The exported model
    pub diagram: PathBuf,
    /// A specification, to judge the run by
    pub spec: Option<PathBuf>,
    /// The initial value of an input or store, in SOFL notation
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// The next value that an `input` action or a callee's contract gives
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    pub input: Vec<String>,
    /// Which step to take, from 1, wherever several are possible; `2x30` is thirty times 2
    #[arg(long, value_name = "CHOICES", value_delimiter = ',', value_parser = choice)]
    pub choose: Vec<(usize, usize)>,
    #[command(flatten)]
    pub reading: Reading,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as `amount=5`")?;
    Ok((name.trim().trim_start_matches('~').to_owned(), value.to_owned()))
}

fn choice(text: &str) -> Result<(usize, usize), &'static str> {
    let (choice, times) = text.split_once('x').unwrap_or((text, "1"));
    let choice = choice.trim().parse().ok().filter(|&choice| choice > 0);
    choice.zip(times.trim().parse().ok()).ok_or("write numbers from 1, such as `2,1,3`")
}
