//! The command line: arguments, progress, terminal output and exit status.

mod advise;
mod check;
mod compare;
mod completions;
mod error;
mod flags;
mod gallery;
mod import;
mod invocation;
mod limit;
mod list;
mod new;
mod progress;
mod run;
mod schema;
mod sensitivity;
mod source;
mod study;
mod sweep;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use crate::plan::Context;
use error::Error;

const AFTER_HELP: &str = "\
Examples:
  tabletsim list                             See the built-in scenarios
  tabletsim run timestamp-index              Run one, and write its report
  tabletsim new timestamp-index > mine.toml  Start your own from it

Exit status: 0 it ran, 1 the system failed (disk, pipe), 2 bad usage or input,
3 the objective was missed under --assert.";

/// Finds Bigtable, Datastore and Firestore hotspots before production does.
#[derive(Debug, Parser)]
#[command(name = "tabletsim", version, after_help = AFTER_HELP)]
enum Command {
    Run(run::Args),
    Compare(compare::Args),
    Advise(advise::Args),
    Limit(limit::Args),
    Sweep(sweep::Args),
    Sensitivity(sensitivity::Args),
    Check(check::Args),
    Import(import::Args),
    List(list::Args),
    New(new::Args),
    Gallery(gallery::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Command {
    fn execute(self, context: &Context) -> Result<(), Error> {
        match self {
            Self::Run(args) => args.execute(context),
            Self::Compare(args) => args.execute(context),
            Self::Advise(args) => args.execute(context),
            Self::Limit(args) => args.execute(context),
            Self::Sweep(args) => args.execute(context),
            Self::Sensitivity(args) => args.execute(context),
            Self::Check(args) => args.execute(context),
            Self::Import(args) => args.execute(),
            Self::List(args) => args.execute(),
            Self::New(args) => args.execute(),
            Self::Gallery(args) => args.execute(context),
            Self::Schema(args) => args.execute(),
            Self::Completions(args) => args.execute(),
        }
    }
}

/// Runs the process's command line. A program with policies of its own passes them in `context`, and then
/// has every command of `tabletsim`:
///
/// ```no_run
/// use tabletsim::{plan::Context, policy::Policies};
///
/// fn main() -> std::process::ExitCode {
///     let policies = Policies::default(); // Add yours.
///     tabletsim::cli::main(&Context { policies, ..Context::default() })
/// }
/// ```
pub fn main(context: &Context) -> ExitCode {
    let outcome = match Command::try_parse() {
        Ok(command) => command.execute(context),
        Err(usage) if usage.use_stderr() => Err(Error::Usage(usage)),
        Err(help) => help.print().map_err(Error::Stdout),
    };
    outcome.map_or_else(Error::report, |()| ExitCode::SUCCESS)
}
