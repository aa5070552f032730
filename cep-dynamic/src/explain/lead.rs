//! What comes first: the matches, or else the run that came nearest.

use std::cmp::Reverse;

use super::story::{Moment, Note, Occasion, PathId, Story, What};

use super::narration::{Narrator, label};
use super::words::counted;

const MOST_MATCHES: usize = 10;
const MOST_REASONS: usize = 3;

pub struct Lead {
    pub headline: String,
    pub details: Vec<String>,
    pub remarks: Vec<String>,
    /// The first match, or the run that came nearest.
    pub featured: Option<PathId>,
}

fn notes(story: &Story) -> impl DoubleEndedIterator<Item = (&Moment, &Note)> {
    story.moments.iter().flat_map(|moment| moment.notes.iter().map(move |note| (moment, note)))
}

/// The path that reached the latest stage, with the most events, when the windows held most, first.
fn nearest(story: &Story) -> Option<PathId> {
    let paths = story.moments.iter().flat_map(|moment| {
        let held = moment.notes.iter().map(|note| match note.what {
            What::EntersWindow { holds, .. } => holds,
            _ => 0,
        });
        let held = held.sum::<usize>();
        let paths = moment.notes.iter().filter_map(|note| match note.what {
            What::Takes(_) if note.is_ending => None,
            What::Takes(path) if story.is_cut => Some(path),
            _ => note.path,
        });
        paths
            .map(move |id| (story.paths[id.0].stage_rank, story.paths[id.0].len, held, Reverse(id)))
    });
    paths.max().map(|(.., Reverse(id))| id)
}

impl Lead {
    pub fn new(narrator: &Narrator<'_>) -> Self {
        let story = narrator.story;
        let tell = |(moment, note): (&Moment, &Note)| {
            let when = match (&moment.occasion, moment.time) {
                (Occasion::Event(it) | Occasion::Refused(it, _), _) => {
                    match &narrator.origins[it.0][..] {
                        "" => label(*it),
                        origin => format!("{} ({origin})", label(*it)),
                    }
                }
                (Occasion::TimePassing, Some(time)) => time.to_string(),
                _ => "the end".to_owned(),
            };
            format!("at {when}, {}", narrator.sentence(note))
        };
        let matches = Vec::from_iter(notes(story).filter(|(_, note)| note.what == What::Match));
        let is_event = |it: &&Moment| it.occasion.event().is_some();
        let events = counted(story.moments.iter().filter(is_event).count(), "event", "events");
        let events = if story.is_cut { format!("the first {events}") } else { events };
        let (outcome, featured, details) = if let Some((_, first)) = matches.first() {
            let mut details = Vec::from_iter(matches.iter().copied().take(MOST_MATCHES).map(tell));
            if matches.len() > MOST_MATCHES {
                details.push(format!("and {} more", matches.len() - MOST_MATCHES));
            }
            let count = counted(matches.len(), "match", "matches");
            let muted =
                notes(story).filter(|(_, note)| matches!(note.what, What::Muted(_))).count();
            let muted = if muted > 0 { format!(", and {muted} more muted") } else { String::new() };
            (format!("{count} in {events}{muted}."), first.path, details)
        } else if let Some(path) = nearest(story) {
            let own = Vec::from_iter(notes(story).filter(|(_, note)| note.path == Some(path)));
            // Its first refusals are as a rule the telling ones, and its last note is its ending.
            let shown =
                own.iter().enumerate().filter(|(at, _)| *at < MOST_REASONS || at + 1 == own.len());
            let took = format!("it took {}", narrator.steps(path));
            let details = std::iter::once(took).chain(shown.map(|(_, &it)| tell(it))).collect();
            let run = narrator.run(path).0;
            (format!("no match in {events}. Run {run} came nearest."), Some(path), details)
        } else {
            let refusals =
                notes(story).filter(|(_, note)| matches!(note.what, What::Passes { .. }));
            let details = refusals.take(MOST_REASONS).map(tell).collect();
            (format!("no match in {events}. No run started."), None, details)
        };
        let headline = format!("{}: {outcome}", narrator.title);
        Self { headline, details, remarks: remarks(narrator), featured }
    }
}

fn remarks(&Narrator { story, keyless, on_lateness, .. }: &Narrator<'_>) -> Vec<String> {
    let refused = story.moments.iter().filter(|it| matches!(it.occasion, Occasion::Refused(..)));
    let refused = Some(refused.count()).filter(|&count| count > 0).map(|count| {
        let events = counted(count, "event was", "events were");
        format!("{events} late or rejected. {on_lateness}")
    });
    let cut = story.is_cut.then(|| {
        "The story is too long, and this is only its beginning. Give less of the input.".to_owned()
    });
    let keyless = (keyless > 0).then(|| {
        let events = counted(keyless as usize, "event of the input lacks", "events of the input lack");
        format!("{events} a part of the key. To put such events together, give that part a default with `??`.")
    });
    refused.into_iter().chain(keyless).chain(cut).collect()
}
