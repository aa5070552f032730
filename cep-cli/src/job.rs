//! What `run` and `explain` share: the chosen patterns, ready to be given the events.

use anyhow::{Context, Result, anyhow, bail};
use cep_dsl::internal::model::{Pattern, Schema, Time};
use cep_dsl::internal::plan::EventTime;
use cep_dsl::internal::{Diagnostic, suggest};
use cep_dynamic::{EventType, PatternSet};

use crate::args::{Assignment, InputArgs, JobArgs, MatchingArgs};
use crate::console::Diagnostics;
use crate::input::{CellType, Feed, Layout, Notation, Order};
use crate::limits::Limits;
use crate::pattern_file::PatternFile;
use crate::stop::Stop;

pub struct Job<'a> {
    pub schema: &'a Schema,
    /// At least one. All are on the same event.
    pub patterns: Vec<&'a Pattern>,
    pub limits: Limits,
    pub set: PatternSet,
}

impl<'a> Job<'a> {
    /// Timeouts can outnumber the events by far, so they are only counted unless it `wants_timeouts`.
    pub fn new(file: &'a PatternFile, args: &JobArgs, wants_timeouts: bool) -> Result<Self> {
        let (schema, patterns) = (&file.program.schema, file.select(&args.patterns.names)?);
        refuse_mixture(schema, &patterns)?;
        patterns.iter().try_for_each(|pattern| refuse_calls(file, pattern))?;
        let limits = Limits::new(&args.matching, &schema.events[patterns[0].event], patterns.len());
        let mut set = empty_set(&args.matching, limits, wants_timeouts);
        set.add(&file.text_with(&patterns)).map_err(|error| Diagnostics(error.to_string()))?;
        let mut job = Self { schema, patterns, limits, set };
        job.assign_params(args)?;
        Ok(job)
    }

    pub fn assign_params(&mut self, args: &JobArgs) -> Result<()> {
        args.matching.params.iter().try_for_each(|param| {
            self.assign(param, &args.input).with_context(|| format!("--param {}", param.name))
        })
    }

    pub fn is_in_processing_time(&self) -> bool {
        self.patterns[0].settings.time == Time::Processing
    }

    /// Starts to read the events.
    pub fn feed(&self, args: &JobArgs, stop: &Stop) -> Result<Feed> {
        let event = &self.schema.events[self.patterns[0].event];
        let order = self.order(args)?;
        let layout =
            Layout::new(self.schema, event, EventTime::new(self.patterns[0].settings.time));
        let types = layout.shapes.iter().map(|shape| self.set.event_type(&shape.path));
        let types = types.collect::<Result<Vec<EventType>, _>>()?;
        Feed::start(&args.events, &args.input, layout, order, types, stop.clone())
    }

    fn order(&self, args: &JobArgs) -> Result<Order> {
        let first = self.patterns[0];
        let order = match (args.input.sort, self.is_in_processing_time()) {
            (true, true) => {
                bail!("--sort needs event time, but `{}` has `processing_time`", first.header.name)
            }
            (true, false) => Order::Sorted,
            (false, false) if args.events.len() > 1 => Order::Merged,
            (false, _) => return Ok(Order::AsWritten),
        };
        match self.patterns.iter().find(|other| other.settings.time != first.settings.time) {
            Some(other) => bail!(
                "`{}` and `{}` differ in their `time`, so no order of the events suits both; \
                 choose one with --pattern",
                first.header.name,
                other.header.name
            ),
            None => Ok(order),
        }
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
            let ty = CellType::new(self.schema, param.ty, None);
            let value = ty.read(value, &Notation::in_zone(&input.timezone));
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
