//! Why a command did not succeed, and the exit status that says so.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use super::terminal;
use crate::engine::LimitExceeded;
use crate::import::ImportError;
use crate::report::WriteError;
use crate::scenario::{Diagnostic, Problem};
use crate::study::{RunError, StudyError};

#[derive(Debug)]
pub enum Error {
    /// The system failed us, as with a full disk. Status 1.
    System(String),
    /// The result could not be printed. Status 1.
    Stdout(io::Error),
    /// The arguments could not be parsed. Status 2.
    Usage(clap::Error),
    /// Bad input, with its place if it has one. Status 2.
    Input(Diagnostic),
    /// The objective was not met under `--assert`. Status 3.
    Missed,
}

impl Error {
    /// Bad usage or input that has no place in a scenario.
    pub fn input(message: impl Display) -> Self {
        Self::Input(Problem::here(message.to_string()).into())
    }

    /// Tells the user, and gives the exit status.
    pub fn report(self) -> ExitCode {
        let status = match self {
            Self::System(_) | Self::Stdout(_) => 1,
            Self::Usage(_) | Self::Input(_) => 2,
            Self::Missed => 3,
        };
        let plain = |message: String| terminal::error(&Problem::here(message).into());
        match self {
            // The reader has gone, as `head` does, and needs no telling.
            Self::Stdout(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {}
            Self::Stdout(cause) => plain(format!("cannot write to standard output: {cause}")),
            Self::System(message) => plain(message),
            Self::Usage(usage) => terminal::usage(&usage),
            Self::Input(diagnostic) => terminal::error(&diagnostic),
            Self::Missed => plain("the objective was not met, and --assert is set".into()),
        }
        ExitCode::from(status)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic)
    }
}

impl From<LimitExceeded> for Error {
    fn from(limit: LimitExceeded) -> Self {
        Self::input(limit)
    }
}

impl From<WriteError> for Error {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::InTheWay(_) => Self::input(error),
            WriteError::Io { .. } => Self::System(error.to_string()),
        }
    }
}

impl From<StudyError> for Error {
    fn from(error: StudyError) -> Self {
        match error {
            StudyError::Run(RunError::Input(diagnostic)) => Self::Input(diagnostic),
            StudyError::Io { .. } => Self::System(error.to_string()),
            _ => Self::input(error),
        }
    }
}

impl From<ImportError> for Error {
    fn from(ImportError { message, help }: ImportError) -> Self {
        Self::Input(Problem { help, ..Problem::here(message) }.into())
    }
}
