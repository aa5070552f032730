//! Reading the description of a pattern, which `cep-dsl/src/fingerprint/description` writes.

use alloc::vec::Vec;

use super::condition::{Condition, Test};

type Words<'a> = Vec<&'a str>;

#[derive(Default)]
pub(crate) struct Description<'a> {
    pub(crate) name: &'a str,
    pub(crate) fields: Vec<Field<'a>>,
    pub(super) params: Vec<Param<'a>>,
    /// Those that no edit may change, by name.
    pub(super) settings: Vec<(&'a str, Written<'a>)>,
    /// Under `choose preferred`, all that decides which runs there are.
    pub(super) preferred: Option<Written<'a>>,
    pub(super) within: Option<&'a str>,
    pub(super) mute: Option<&'a str>,
    /// How far `lag` looks back, and then the offsets that `having` and `emit` read.
    pub(super) lag: Vec<u32>,
    pub(super) unless: Option<Condition<'a>>,
    pub(super) having: Option<Condition<'a>>,
    /// Whether `having` or an `emit` reads a window.
    pub(super) ends_on_windows: bool,
    /// The parameters and tables that `emit` reads.
    pub(super) emitted: Words<'a>,
    pub(super) windows: Vec<Window<'a>>,
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) reads: Vec<Read<'a>>,
}

/// A declared field of the event.
#[derive(Clone, Copy, PartialEq)]
pub struct Field<'a> {
    /// Empty if the event has no variants.
    pub variant: &'a str,
    /// The field's own name.
    pub name: &'a str,
    /// Its type, but for what does not change the meaning of a value. That of a list is in brackets.
    pub kind: &'a str,
    /// Whether it is a `T?`.
    pub is_optional: bool,
}

/// A parameter or a table.
#[derive(PartialEq)]
pub(super) struct Param<'a> {
    pub(super) name: &'a str,
    pub(super) kind: &'a str,
    pub(super) default: &'a str,
}

/// An expression or a length of time, with the parameters, windows and functions that it reads.
#[derive(Default, PartialEq)]
pub(super) struct Written<'a> {
    pub(super) text: &'a str,
    pub(super) inputs: Words<'a>,
}

#[derive(Default)]
pub(super) struct Window<'a> {
    pub(super) name: &'a str,
    pub(super) length: &'a str,
    pub(super) is_tested_for_absence: bool,
    pub(super) conditions: Conditions<'a>,
}

#[derive(Default)]
pub(super) struct Conditions<'a> {
    pub(super) takes: Condition<'a>,
    pub(super) until: Option<Condition<'a>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Stage,
    Group,
    Negation,
}

#[derive(Default)]
pub(super) struct Node<'a> {
    pub(super) role: Role,
    pub(super) name: &'a str,
    /// How many groups are around it.
    pub(super) depth: &'a str,
    /// Its link, and of a stage also its name and variant.
    pub(super) shape: &'a str,
    traits: Words<'a>,
    pub(super) repeat: Option<Repeat<'a>>,
    /// Its `within` or `starts_within`, and its `gap`.
    pub(super) timers: [Option<Written<'a>>; 2],
    pub(super) conditions: Conditions<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Repeat<'a> {
    pub(super) least: &'a str,
    /// Empty without a bound.
    pub(super) most: &'a str,
    pub(super) link: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Read<'a> {
    /// `*` for a whole event.
    pub(super) field: &'a str,
    pub(super) site: &'a str,
    /// The name of the stage or window, if the site has one.
    pub(super) owner: &'a str,
}

/// Whose lines are being read.
#[derive(Clone, Copy)]
enum Owner {
    Unless,
    Having,
    Window,
    Node,
}

impl Node<'_> {
    pub(super) fn is(&self, word: &str) -> bool {
        self.traits.contains(&word)
    }
}

impl<'a> Description<'a> {
    /// `None` if a line is out of place. A kind of line that is not known is passed over.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let (mut all, mut owner) = (Self::default(), Owner::Node);
        for line in text.lines() {
            let written = |text, inputs: &[_]| Written { text, inputs: inputs.into() };
            match Words::from_iter(line.split('\t'))[..] {
                ["name", name] => all.name = name,
                ["field", variant, name, kind, optional] => {
                    all.fields.push(Field { variant, name, kind, is_optional: optional == "?" });
                }
                ["param", name, kind, default] => all.params.push(Param { name, kind, default }),
                ["setting", name, text, ref inputs @ ..] => {
                    all.settings.push((name, written(text, inputs)));
                }
                ["preferred", text, ref inputs @ ..] => all.preferred = Some(written(text, inputs)),
                ["within", length] => all.within = Some(length),
                ["mute", length] => all.mute = Some(length),
                ["lag", ref numbers @ ..] => {
                    all.lag = numbers.iter().map(|it| it.parse().ok()).collect::<Option<_>>()?;
                }
                ["unless"] => (all.unless, owner) = (Some(Condition::default()), Owner::Unless),
                ["having"] => (all.having, owner) = (Some(Condition::default()), Owner::Having),
                ["emits", name] => all.emitted.push(name),
                ["ends_on_windows"] => all.ends_on_windows = true,
                ["window", name, length, absence] => {
                    let is_tested_for_absence = absence == "absence";
                    all.windows.push(Window {
                        name,
                        length,
                        is_tested_for_absence,
                        ..Window::default()
                    });
                    owner = Owner::Window;
                }
                [role @ ("stage" | "group" | "negation"), name, depth, shape, ref traits @ ..] => {
                    let role = match role {
                        "stage" => Role::Stage,
                        "group" => Role::Group,
                        _ => Role::Negation,
                    };
                    all.nodes.push(Node {
                        role,
                        name,
                        depth,
                        shape,
                        traits: traits.into(),
                        ..Node::default()
                    });
                    owner = Owner::Node;
                }
                ["repeat", least, most, link] => {
                    all.nodes.last_mut()?.repeat = Some(Repeat { least, most, link });
                }
                [kind @ ("timer" | "gap"), length, ref inputs @ ..] => {
                    let timers = &mut all.nodes.last_mut()?.timers;
                    timers[usize::from(kind == "gap")] = Some(written(length, inputs));
                }
                ["until"] => all.conditions(owner)?.until = Some(Condition::default()),
                ["and"] => all.condition(owner)?.clauses.push(Vec::new()),
                ["test", text, ref inputs @ ..] => {
                    let test = Test { value: written(text, inputs), bound: None };
                    all.condition(owner)?.clauses.last_mut()?.push(test);
                }
                ["bound", text, symbol, limit, ref inputs @ ..] => {
                    let test = Test { value: written(text, inputs), bound: Some((symbol, limit)) };
                    all.condition(owner)?.clauses.last_mut()?.push(test);
                }
                ["reads", field, site, owner] => all.reads.push(Read { field, site, owner }),
                _ => {}
            }
        }
        Some(all)
    }

    fn conditions(&mut self, owner: Owner) -> Option<&mut Conditions<'a>> {
        match owner {
            Owner::Window => Some(&mut self.windows.last_mut()?.conditions),
            Owner::Node => Some(&mut self.nodes.last_mut()?.conditions),
            Owner::Unless | Owner::Having => None,
        }
    }

    /// The one that was begun last. An `until` comes after its `where`.
    fn condition(&mut self, owner: Owner) -> Option<&mut Condition<'a>> {
        match owner {
            Owner::Unless => self.unless.as_mut(),
            Owner::Having => self.having.as_mut(),
            _ => self.conditions(owner).map(|it| it.until.as_mut().unwrap_or(&mut it.takes)),
        }
    }

    /// The stages that take events, in the order of their numbers.
    pub(super) fn stages(&self) -> impl Iterator<Item = &Node<'a>> {
        self.nodes.iter().filter(|it| it.role == Role::Stage)
    }

    /// Whether a parameter has the same type and default in another description.
    pub(crate) fn declares_alike(&self, other: &Self, param: &str) -> bool {
        self.params.iter().any(|it| it.name == param && other.params.contains(it))
    }

    pub(crate) fn has_time_of(&self, other: &Self) -> bool {
        self.settings.iter().any(|it| it.0 == "time" && other.settings.contains(it))
    }

    /// Whether the two have a name in common, their own or a stage's.
    pub(crate) fn is_akin_to(&self, other: &Self) -> bool {
        self.name == other.name
            || self.stages().any(|it| other.stages().any(|other| it.name == other.name))
    }
}
