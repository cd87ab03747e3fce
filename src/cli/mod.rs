//! The command line: arguments, files and exit codes.

mod arguments;
mod files;
mod inspect;
mod paths;
mod run;
mod verify;

use std::process::ExitCode;

use clap::Parser;

use self::arguments::{Cli, Command, Format};
use self::files::Files;
use crate::base::Diagnostic;
use crate::report::{json, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Success = 0,
    Violated = 1,
    Unusable = 2,
    Undecided = 3,
}

/// What a command prints, and how it exits.
struct Done {
    report: String,
    exit: Exit,
    /// For standard error, beside the report.
    errors: Vec<Diagnostic>,
}

impl Done {
    fn new(report: String, exit: Exit) -> Self {
        Self { report, exit, errors: Vec::new() }
    }
}

type Errors = Vec<Diagnostic>;

pub fn main() -> ExitCode {
    // The main thread's stack is 1 MB on Windows, too little for an expression at the nesting limit.
    let worker = std::thread::Builder::new().stack_size(64 << 20).spawn(run);
    ExitCode::from(worker.ok().and_then(|worker| worker.join().ok()).unwrap_or(Exit::Unusable) as u8)
}

fn run() -> Exit {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return refuse_arguments(&error),
    };
    let mut files = Files::new(cli.output.clone());
    let done = match &cli.command {
        Command::Verify(arguments) => verify::verify(arguments, cli.format, &mut files),
        Command::Inspect(arguments) => inspect::inspect(arguments, cli.format, &mut files),
        Command::Scenarios(arguments) => inspect::scenarios(arguments, cli.format, &mut files),
        Command::Paths(arguments) => paths::paths(arguments, cli.format, &mut files),
        Command::Tests(arguments) => paths::tests(arguments, cli.format, &mut files),
        Command::Run(arguments) => run::run(arguments, cli.format, &mut files),
    };
    let written = done.and_then(|done| {
        files.write(&done.report)?;
        Ok(done)
    });
    let (errors, exit) = match written {
        Ok(done) => (done.errors, done.exit),
        Err(errors) => {
            if cli.format == Format::Json {
                let _ = files::print(&json::errors(&errors));
            }
            (errors, Exit::Unusable)
        }
    };
    if !errors.is_empty() {
        files::complain(&text::errors(&errors));
    }
    exit
}

fn refuse_arguments(error: &clap::Error) -> Exit {
    let _ = error.print();
    if !error.use_stderr() {
        return Exit::Success;
    }
    let words: Vec<_> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    if words.join("=").contains("--format=json") {
        let message = error.to_string();
        let message =
            message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let _ =
            files::print(&json::errors(&[Diagnostic::new(crate::base::text::one_line(message))]));
    }
    Exit::Unusable
}

impl Format {
    fn refused(self, command: &str) -> Errors {
        let name = clap::ValueEnum::to_possible_value(&self)
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default();
        Diagnostic::new(format!("`{command}` cannot write the format `{name}`"))
            .help("use `--format table` or `--format json`")
            .into()
    }
}
