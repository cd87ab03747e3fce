//! Verifies a model through the library: `cargo run --example verify [DIAGRAM SPEC]`.

use std::{env, error::Error, fs};

use pathproof::{Inputs, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let model = env::args().nth(1).unwrap_or("diagrams/cash_withdraw_faulty.xml".into());
    let spec = env::args().nth(2).unwrap_or("specs/cash_withdraw.sofl".into());
    let inputs = Inputs {
        model: (&model, &fs::read(&model)?),
        specification: (&spec, &fs::read(&spec)?),
        glossary: None,
    };
    let report = inputs
        .verify(&Options::default())
        .map_err(|errors| errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))?;
    for finding in report.findings() {
        println!("{}: {}", finding.code.name(), finding.message);
        if let Some(run) = &finding.counterexample {
            println!("  given {}", run.initial);
        }
    }
    println!("{}", report.verdict().name());
    Ok(())
}
