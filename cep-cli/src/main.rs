//! The `cep` command.
//!
//! Each subcommand of [`args`] has a module of its name, which starts from a [`pattern_file`]. For `run`
//! and `explain`, a [`job`] joins the patterns to the [`input`], within [`limits`] whose breach is an
//! [`overload`].

mod args;
mod check;
mod console;
mod expand;
mod explain;
mod graph;
mod input;
mod job;
mod limits;
mod overload;
mod pattern_file;
mod run;
mod stop;
mod text;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::{Cli, Command};
use console::{ClosedPipe, Diagnostics};

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run::run(&args),
        Command::Explain(args) => explain::explain(&args),
        Command::Check(args) => check::check(&args),
        Command::Expand(args) => expand::expand(&args),
        Command::Graph(args) => graph::graph(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cep", &mut script);
            console::print(script)
        }
    };
    match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(error) if error.is::<ClosedPipe>() => return ExitCode::SUCCESS,
        Err(error) if error.is::<Diagnostics>() => console::tell(error),
        Err(error) => console::tell(format_args!("error: {error:#}")),
    }
    ExitCode::FAILURE
}
