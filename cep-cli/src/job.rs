//! What `run` and `explain` share: the chosen patterns, ready to be given the events.

use anyhow::{Context, Result, anyhow, bail, ensure};
use cep_dsl::internal::model::{Pattern, Schema, Time};
use cep_dsl::internal::{Diagnostic, suggest};
use cep_dynamic::explain::KeyReader;
use cep_dynamic::{PatternSet, TimeDelta};
use cep_runtime::__private::DEFAULT_JUMP;

use crate::args::{Assignment, InputArgs, JobArgs, MatchingArgs};
use crate::console::Diagnostics;
use crate::input::bytes::{Input, Marks};
use crate::input::order::{Order, Task};
use crate::input::records::Options;
use crate::input::rows::{Layout, Reading, ValueType};
use crate::input::{Feed, progress_bar};
use crate::limits::Limits;
use crate::outlet::Outlet;
use crate::pattern_file::PatternFile;
use crate::stop::Stop;

pub struct Job<'a> {
    pub schema: &'a Schema,
    /// At least one. All are on the same event.
    pub patterns: Vec<&'a Pattern>,
    pub limits: Limits,
    pub set: PatternSet,
    /// The `out_of_order` of each pattern.
    pub lags: Vec<TimeDelta>,
    /// How far an event can be ahead without a leap, for the pattern that allows least.
    pub jump: TimeDelta,
    /// For each pattern, whether a deadline can give an output that is printed.
    prints_at_deadlines: Vec<bool>,
}

/// What the input depends on, beside the arguments that `run` and `explain` share.
#[derive(Default)]
pub struct Feeding {
    /// The files have proved to be out of order.
    pub sorts: bool,
    pub marks: Option<Marks>,
    pub may_grow: bool,
    pub follows: bool,
    pub stop: Stop,
}

/// Files are as a rule in order, so the first attempt takes them as they are. If that gives `None`, the
/// second is told to sort them.
pub fn until_in_order<T>(mut attempt: impl FnMut(bool) -> Result<Option<T>>) -> Result<T> {
    match attempt(false)? {
        Some(outcome) => Ok(outcome),
        None => Ok(attempt(true)?.expect("sorted rows are not on trial")),
    }
}

impl<'a> Job<'a> {
    /// Timeouts can outnumber the events by far, so they are only counted unless it `wants_timeouts`,
    /// or a pattern has `emit on timeout`.
    pub fn new(file: &'a PatternFile, args: &JobArgs, wants_timeouts: bool) -> Result<Self> {
        let (schema, patterns) = (&file.program.schema, file.select(&args.patterns.names)?);
        refuse_mixture(schema, &patterns)?;
        patterns.iter().try_for_each(|pattern| refuse_calls(file, pattern))?;
        let limits = Limits::new(&args.matching, &schema.events[patterns[0].event], patterns.len());
        let shows_timeouts = |it: &&Pattern| wants_timeouts || it.timeout_emit.is_some();
        let mut set = empty_set(&args.matching, limits, patterns.iter().any(shows_timeouts));
        set.add(&file.text_with(&patterns)).map_err(|error| Diagnostics(error.to_string()))?;
        let stated = args.matching.out_of_order.map(TimeDelta::from);
        let lags = Vec::from_iter(
            patterns
                .iter()
                .map(|it| stated.unwrap_or(TimeDelta::from_nanos(it.settings.out_of_order.0))),
        );
        let least_lag = lags.iter().copied().min().unwrap_or_default();
        let jump = args.matching.max_jump.map_or(DEFAULT_JUMP + least_lag, TimeDelta::from);
        let prints_at_deadlines = patterns
            .iter()
            .map(|it| shows_timeouts(it) || file.plan(it).automaton.can_hold_end())
            .collect();
        let mut job = Self { schema, patterns, limits, set, lags, jump, prints_at_deadlines };
        job.assign_params(args)?;
        Ok(job)
    }

    pub fn assign_params(&mut self, args: &JobArgs) -> Result<()> {
        args.matching.params.iter().try_for_each(|param| {
            self.assign(param, &args.input).with_context(|| format!("--param {}", param.name))
        })
    }

    /// One for each pattern.
    pub fn key_readers(&self) -> Result<Vec<KeyReader>> {
        self.patterns
            .iter()
            .map(|it| Ok(KeyReader::new(&self.set, &it.header.name.text)?))
            .collect()
    }

    pub fn is_in_processing_time(&self) -> bool {
        self.patterns[0].settings.time == Time::Processing
    }

    /// Whether some pattern prints something at its deadlines.
    pub fn awaits_deadlines(&self) -> bool {
        self.prints_at_deadlines.contains(&true)
    }

    /// Whether the pattern at this position may print something if the input's time moves on.
    pub fn waits_for_time(&self, index: usize) -> Result<bool> {
        let stats = self.set.stats(&self.patterns[index].header.name.text)?;
        let has_time_of_rows = self.patterns[index].settings.time == self.patterns[0].settings.time;
        Ok(has_time_of_rows
            && (self.prints_at_deadlines[index] || stats.held_matches + stats.buffered > 0))
    }

    /// Starts to read the events.
    pub fn feed(&self, args: &JobArgs, feeding: Feeding) -> Result<(Feed, Outlet)> {
        let (inputs, notation) = (Input::all(&args.events)?, args.input.format.notation());
        let order = self.order(&args.input, &inputs, &feeding)?;
        let layout = Layout::new(
            self.schema,
            self.patterns[0],
            &self.set,
            &args.input.variant_field,
            &notation,
        )?;
        let Feeding { marks, may_grow, follows, stop, .. } = feeding;
        let progress = progress_bar(&inputs, follows)?;
        let outlet = Outlet::new(progress.clone(), matches!(order, Order::OnTrial(_)));
        let options =
            Options { threads: threads_for_each(inputs.len()), ..args.input.format.options() };
        let reading = Reading { layout, options, notation };
        let (jump, skips_bad) = (self.jump, args.input.skip_bad);
        let task = Task {
            inputs,
            reading,
            order,
            jump,
            marks,
            may_grow,
            follows,
            skips_bad,
            stop,
            progress,
        };
        Ok((Feed::start(task)?, outlet))
    }

    fn order(&self, args: &InputArgs, inputs: &[Input], feeding: &Feeding) -> Result<Order> {
        let (first, files) = (self.patterns[0], inputs.iter().filter_map(Input::file).count());
        if self.is_in_processing_time() {
            ensure!(
                !args.sort,
                "--sort needs event time, but `{}` has `processing_time`",
                first.header.name
            );
            return Ok(if feeding.follows { Order::Merged } else { Order::AsWritten });
        }
        let other = self.patterns.iter().find(|other| other.settings.time != first.settings.time);
        Ok(match other {
            Some(other) if args.sort || inputs.len() > 1 => bail!(
                "`{}` and `{}` differ in their `time`, so no order of the events suits both; \
                 choose one with --pattern",
                first.header.name,
                other.header.name
            ),
            Some(_) => Order::AsWritten,
            None if args.sort => Order::AllSorted,
            None if args.as_stream || feeding.follows => Order::Merged,
            // A pipe cannot be read a second time, so nothing is tried beside one.
            None if feeding.sorts || files < inputs.len() => Order::FilesSorted,
            None => Order::OnTrial(self.lags.iter().copied().min().unwrap_or_default()),
        })
    }

    fn assign(&mut self, assignment: &Assignment, input: &InputArgs) -> Result<()> {
        let Assignment { pattern, name, value } = assignment;
        let names = || self.patterns.iter().map(|it| &it.header.name.text[..]);
        if let Some(pattern) = pattern.as_ref().filter(|wanted| names().all(|it| it != *wanted)) {
            bail!("no pattern `{pattern}` is running; {}", suggest(pattern, "patterns", names()));
        }
        let params = (self.patterns.iter())
            .filter(|it| pattern.as_ref().is_none_or(|wanted| it.header.name.text == *wanted))
            .flat_map(|it| it.params.values().iter().map(|param| (&it.header.name.text, param)));
        let known = params.clone().map(|(_, param)| &param.name.text[..]);
        if known.clone().next().is_none() {
            bail!(
                "there are no parameters; declare one in the pattern, as in `param {name}: u32 = 1;`"
            );
        } else if known.clone().all(|it| it != name) {
            bail!("there is no such parameter; {}", suggest(name, "parameters", known));
        }
        for (pattern, param) in params.filter(|(_, param)| param.name.text == *name) {
            let ty = ValueType::new(self.schema, name, param.ty, None);
            let value = ty.read_argument(value, &input.format.notation_of_arguments());
            self.set.set_param(pattern, name, value.map_err(|why| anyhow!(why))?)?;
        }
        Ok(())
    }
}

fn empty_set(
    args: &MatchingArgs,
    Limits { runs, events }: Limits,
    wants_timeouts: bool,
) -> PatternSet {
    let settings = PatternSet::settings().max_runs(runs);
    let mut settings = settings.max_events(events).max_steps(events).max_buffered(events);
    if let Some(lag) = args.out_of_order {
        settings = settings.out_of_order(lag);
    }
    if let Some(jump) = args.max_jump {
        settings = settings.max_jump(jump);
    }
    PatternSet::with_settings(if wants_timeouts { settings } else { settings.without_timeouts() })
}

/// One stream has one kind of event, and one kind of time.
fn refuse_mixture(schema: &Schema, patterns: &[&Pattern]) -> Result<()> {
    let describe = |pattern: &Pattern| {
        let is_processing = pattern.settings.time == Time::Processing;
        let time = if is_processing { " in processing time" } else { "" };
        format!("on `{}`{time}", schema.events[pattern.event].header.name)
    };
    let first = patterns[0];
    match patterns.iter().find(|other| describe(other) != describe(first)) {
        Some(other) => bail!(
            "`{}` is {} and `{}` is {}, so they cannot share their input; choose with --pattern",
            first.header.name,
            describe(first),
            other.header.name,
            describe(other)
        ),
        None => Ok(()),
    }
}

fn refuse_calls(file: &PatternFile, pattern: &Pattern) -> Result<()> {
    let Some(&id) = pattern.called_functions().first() else { return Ok(()) };
    let function = &file.program.schema.functions[id].header.name;
    let name = &pattern.header.name;
    bail!(Diagnostics(file.render(Diagnostic::error(
        name.span,
        format!("`{name}` calls the `extern fn` `{function}`, which this command cannot run"),
        "only a Rust program can supply it; put its result in a field of the event, \
         or choose another pattern with --pattern",
    ))))
}

/// More than four would only wait for the patterns. Each holds rows, so many inputs get one.
fn threads_for_each(inputs: usize) -> usize {
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    processors.min(4).min(16 / inputs.max(1)).max(1)
}
