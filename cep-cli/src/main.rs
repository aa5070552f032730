//! The `cep` command.
//!
//! Each subcommand of [`args`] has a module of its name, which starts from the [`rules`]. For `run`
//! and `explain`, a [`job`] joins the patterns to their [`tables`] and the [`input`], within [`limits`]
//! whose breach is an [`overload`]. Its results leave by an [`outlet`], and its counts by [`metrics`].

mod args;
mod check;
mod console;
mod expand;
mod explain;
mod fmt;
mod graph;
mod import;
mod init;
mod input;
mod job;
mod limits;
mod lsp;
mod metrics;
mod outlet;
mod overload;
mod rules;
mod run;
mod stop;
mod tables;
mod test;
mod text;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::{Cli, Command};
use console::ClosedPipe;

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run(args) => return run::run(&args),
        Command::Explain(args) => explain::explain(&args)?,
        Command::Init(args) => init::init(&args)?,
        Command::Import(args) => import::import(&args)?,
        Command::Check(args) => check::check(&args)?,
        Command::Test(args) => return test::test(&args),
        Command::Fmt(args) => return fmt::fmt(&args),
        Command::Lsp { .. } => return lsp::serve(),
        Command::Expand(args) => expand::expand(&args)?,
        Command::Graph(args) => graph::graph(&args)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cep", &mut script);
            console::print(script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    match run(Cli::parse().command) {
        Ok(code) => return code,
        Err(error) if error.is::<ClosedPipe>() => return ExitCode::SUCCESS,
        Err(error) => console::tell_error(&error),
    }
    ExitCode::FAILURE
}
