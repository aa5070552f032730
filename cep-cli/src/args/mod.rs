//! The command line. Doc comments here are the help.

mod kafka;
mod values;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};
use jiff::tz::TimeZone;

use crate::input::records::{Format, Options};
use crate::input::rows::{DecimalMark, Notation, time};
pub use kafka::KafkaArgs;
pub use values::Assignment;
use values::{address, assignment, delimiter, lag, limit, page, state, table};

/// Finds patterns in streams of events
#[derive(Parser)]
#[command(name = "cep", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Match the patterns of a file or folder against events in CSV, JSON, Parquet or lines of text
    Run(Box<RunArgs>),
    /// Tell what each event of one key did to each run, and why
    Explain(Box<ExplainArgs>),
    /// Print the `event` declaration for a file of events
    Init(InitArgs),
    /// Print the pattern for a rule in EQL, or in SQL with MATCH_RECOGNIZE
    Import(ImportArgs),
    /// Report the mistakes and warnings in pattern files
    Check(CheckArgs),
    /// Run the tests in pattern files
    Test(TestArgs),
    /// Lay pattern files out in one style
    Fmt(FmtArgs),
    /// Serve an editor by the Language Server Protocol, on standard input and output
    Lsp {
        /// Has no effect; some editors give it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the Rust code that a pattern file becomes
    Expand(FileArgs),
    /// Draw the automata of patterns
    Graph(GraphArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct FileArgs {
    /// The pattern file
    #[arg(value_name = "FILE.cep", value_hint = ValueHint::FilePath)]
    pub file: PathBuf,

    /// Use the events, tables and other items that another pattern file declares (repeatable)
    #[arg(long, value_name = "FILE.cep", value_hint = ValueHint::FilePath)]
    pub include: Vec<PathBuf>,
}

#[derive(Args)]
pub struct PatternArgs {
    /// A pattern file, or a folder of them
    #[arg(value_name = "RULES", value_hint = ValueHint::AnyPath)]
    pub rules: PathBuf,

    /// Use the events, tables and other items that another pattern file declares (repeatable)
    #[arg(long, value_name = "FILE.cep", value_hint = ValueHint::FilePath)]
    pub include: Vec<PathBuf>,

    /// Use this pattern or `ruleset`, and not all (repeatable)
    #[arg(long = "pattern", value_name = "NAME")]
    pub names: Vec<String>,
}

#[derive(Args)]
pub struct InitArgs {
    /// A file of events, or `-` for standard input
    #[arg(value_name = "EVENTS", value_hint = ValueHint::FilePath)]
    pub events: PathBuf,

    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub struct ImportArgs {
    /// The rule. Its extension gives the language: .eql, .toml (a rule file of Elastic) or .sql
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub file: PathBuf,

    /// Take the types that the rule leaves open from a file of events, or `-` for standard input
    #[arg(long, value_name = "EVENTS", value_hint = ValueHint::FilePath)]
    pub sample: Option<PathBuf>,

    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Pattern files, and folders of them. They may use each other's events and enums
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    /// Fail on a warning too
    #[arg(long)]
    pub deny_warnings: bool,

    /// Print each pattern's strategy, what an event costs, and the rest of its plan
    #[arg(long)]
    pub plan: bool,
}

#[derive(Args)]
pub struct TestArgs {
    /// Pattern files, and folders of them. They may use each other's items
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    /// Run only the tests that have this text in their name, or in that of their pattern
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
}

#[derive(Args)]
pub struct FmtArgs {
    /// Pattern files and folders of them, Rust or Markdown files with patterns, or `-` for standard input
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    /// Change nothing, but name each file that is not formatted, and fail if there is one
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("saved").args(["state", "checkpoints"]))]
pub struct RunArgs {
    /// How to print results [default: table at a terminal, otherwise json]
    #[arg(long, value_enum)]
    pub format: Option<OutputFormat>,

    /// Also print the runs that time out, as is done anyway for a pattern with `emit on timeout`
    #[arg(long)]
    pub timeouts: bool,

    /// Resume from this file if it exists. Save the open runs to it, and how far each file was read
    #[arg(long, value_name = "FILE", value_parser = state(), value_hint = ValueHint::FilePath)]
    pub state: Option<PathBuf>,

    /// Start this pattern without its saved runs, or give those up if it is gone (repeatable)
    #[arg(long, value_name = "PATTERN", requires = "saved")]
    pub anew: Vec<String>,

    /// Keep reading the files as they grow and are rotated. SIGHUP then reloads the rules
    #[arg(long, short, conflicts_with = "sort")]
    pub follow: bool,

    /// Serve each pattern's counts for Prometheus. A port alone, as in 9100 or :9100, is on loopback
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub metrics: Option<SocketAddr>,

    #[command(flatten)]
    pub job: JobArgs,

    #[command(flatten)]
    pub kafka: KafkaArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OutputFormat {
    /// One JSON object a line
    #[value(alias = "jsonl")]
    Json,
    /// Columns, for people
    Table,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// The key to follow. Repeat it for each part of the pattern's `key` and then of `by`, in order
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    pub key: Vec<String>,

    /// Write a page with the runs on a timeline, to this file or to standard output
    #[arg(long, value_name = "PAGE.html", value_parser = page, value_hint = ValueHint::FilePath)]
    #[arg(num_args = 0..=1, default_missing_value = "-")]
    pub html: Option<PathBuf>,

    #[command(flatten)]
    pub job: JobArgs,
}

#[derive(Args)]
pub struct GraphArgs {
    #[command(flatten)]
    pub patterns: PatternArgs,

    /// The language of the drawing
    #[arg(long, value_enum, default_value = "mermaid")]
    pub format: GraphFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum GraphFormat {
    /// A Mermaid flowchart, which Markdown viewers draw
    Mermaid,
    /// For Graphviz
    Dot,
}

#[derive(Args)]
pub struct JobArgs {
    #[command(flatten)]
    pub patterns: PatternArgs,

    /// Files of events, which are merged by time. With none, or `-`, standard input.
    /// EVENT=FILE says which event a file holds
    #[arg(value_name = "EVENTS", value_hint = ValueHint::FilePath)]
    pub events: Vec<PathBuf>,

    #[command(flatten)]
    pub matching: MatchingArgs,

    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Matching")]
pub struct MatchingArgs {
    /// Set a `param`, of every pattern that has it or of one (repeatable)
    #[arg(long = "param", value_name = "[PATTERN.]NAME=VALUE", value_parser = assignment)]
    pub params: Vec<Assignment>,

    /// Fill a `table` from a file: a value on each line, or two columns for a map (repeatable)
    #[arg(long = "table", value_name = "NAME=FILE", value_parser = table)]
    pub tables: Vec<(String, PathBuf)>,

    /// How far behind an event may be, such as 30s, in place of the pattern's `out_of_order`
    #[arg(long, value_name = "DURATION", value_parser = lag)]
    pub out_of_order: Option<Duration>,

    /// How far ahead an event can be before its date is doubted [default: 300d]
    #[arg(long, value_name = "DURATION", value_parser = lag)]
    pub max_jump: Option<Duration>,

    /// Time ends with the input, so open runs time out and open absences match
    #[arg(long)]
    pub finish: bool,

    /// The most live runs of a pattern [default: by the machine's memory]
    #[arg(long, value_name = "N", value_parser = limit())]
    pub max_runs: Option<usize>,

    /// The most events that a pattern keeps [default: by the machine's memory]
    #[arg(long, value_name = "N", value_parser = limit())]
    pub max_events: Option<usize>,

    /// At a limit, give up runs or events and go on, in place of stopping with an error
    #[arg(long)]
    pub drop: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// Take the rows of files in the order in which they are written, as those of a pipe
    #[arg(long, conflicts_with = "sort")]
    pub as_stream: bool,

    /// Order the rows of pipes by time, as those of files
    #[arg(long)]
    pub sort: bool,

    /// Report a row that cannot be read, and go on
    #[arg(long)]
    pub skip_bad: bool,

    /// The column or JSON path that names the variant, for an event that has variants
    #[arg(long, value_name = "NAME", default_value = "type")]
    pub variant_field: String,

    /// The column or JSON path that names the event, in an input that has several
    /// [default: `event`, or the variant's]
    #[arg(long, value_name = "NAME")]
    pub event_field: Option<String>,

    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Format")]
pub struct FormatArgs {
    /// The format of the events [default: by the file's content and extension]
    #[arg(long, value_enum, value_name = "FORMAT")]
    input_format: Option<Format>,

    /// CSV has no header, and its columns are in the order of the event's fields
    #[arg(long)]
    no_header: bool,

    /// What separates CSV columns: a character, or `tab` [default: found from the first line]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,

    /// Read a column or member only if its name is exactly the field's
    #[arg(long)]
    exact_names: bool,

    /// Numbers in CSV and text are written as 1.234,5
    #[arg(long, conflicts_with = "decimal_point")]
    decimal_comma: bool,

    /// Numbers are written as 1,234.5, so 1,234 is over a thousand
    #[arg(long)]
    decimal_point: bool,

    /// The zone of times without an offset: a name such as Europe/Paris, an offset, or `local`
    #[arg(long, value_name = "ZONE", default_value = "UTC", allow_hyphen_values = true)]
    #[arg(value_parser = time::zone)]
    timezone: TimeZone,

    /// The year of the first row, for times that have none [default: by when the file was changed]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i16).range(1000..=9000))]
    year: Option<i16>,
}

impl FormatArgs {
    pub fn options(&self) -> Options {
        Options {
            format: self.input_format,
            has_no_header: self.no_header,
            delimiter: self.delimiter,
            has_exact_names: self.exact_names,
            threads: 1,
        }
    }

    pub fn notation(&self) -> Notation {
        let mark = match (self.decimal_comma, self.decimal_point) {
            (true, _) => DecimalMark::Comma,
            (_, true) => DecimalMark::Point,
            _ => DecimalMark::Unstated,
        };
        Notation { zone: self.timezone.clone(), mark, year: self.year }
    }

    /// For values on the command line, which are written as in a pattern.
    pub fn notation_of_arguments(&self) -> Notation {
        Notation { mark: DecimalMark::Unstated, ..self.notation() }
    }
}
